import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './Icon';
import { recall, remember } from './storage';

interface SectionProps {
  title: string;
  /** Stands at the end of the heading while the section is open. */
  aside?: ComponentChildren;
  foldedAtFirst?: boolean;
  children: ComponentChildren;
}

/** A part of a panel that folds. It stays as the user left it, by its title. */
export function Section({ title, aside, foldedAtFirst = false, children }: SectionProps): JSX.Element {
  const key = `section.${title}`;
  const [isOpen, setOpen] = useState(() => (recall(key) ?? (foldedAtFirst ? 'folded' : 'open')) === 'open');
  const toggle = (): void => {
    remember(key, isOpen ? 'folded' : 'open');
    setOpen(!isOpen);
  };
  return (
    <section class="section" aria-label={title}>
      <header>
        <button type="button" class="section-title" aria-expanded={isOpen} onClick={toggle}>
          <Icon name={isOpen ? 'open' : 'next'} />
          {title}
        </button>
        {isOpen && aside}
      </header>
      {isOpen && <div class="section-body">{children}</div>}
    </section>
  );
}
