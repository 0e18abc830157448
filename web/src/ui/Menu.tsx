import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { placeUnder } from './placement';
import { stepFocus } from './stepping';

interface MenuProps {
  id: string;
  label: string;
  tip?: string;
  /** What the button shows. */
  face: ComponentChildren;
  children: ComponentChildren;
}

export function toggleMenu(id: string): void {
  document.getElementById(id)?.togglePopover();
}

/** A button and the list that drops from it. The arrow keys move among the children marked data-item. */
export function Menu({ id, label, tip, face, children }: MenuProps): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (isOpen && list.current && button.current) {
      placeUnder(list.current, button.current);
      list.current.focus();
    }
  }, [isOpen]);

  return (
    <>
      <button type="button" ref={button} class="menu-button" popovertarget={id} aria-label={label} data-tip={tip}>
        {face}
      </button>
      <div
        id={id}
        ref={list}
        class="menu"
        role="dialog"
        aria-label={label}
        popover="auto"
        tabIndex={-1}
        onToggle={(event) => setOpen(event.newState === 'open')}
        onKeyDown={stepFocus}
      >
        {isOpen && children}
      </div>
    </>
  );
}
