import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface OptionRowProps {
  id: string;
  isActive: boolean;
  onClick: () => void;
  children: ComponentChildren;
}

/** A line of a list that is steered from a text field. The active one keeps itself in sight. */
export function OptionRow({ id, isActive, onClick, children }: OptionRowProps): JSX.Element {
  const element = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    if (isActive) {
      element.current?.scrollIntoView({ block: 'nearest' });
    }
  }, [isActive]);
  return (
    <button
      type="button"
      ref={element}
      id={id}
      class="item"
      role="option"
      aria-selected={isActive}
      tabIndex={-1}
      onClick={onClick}
    >
      {children}
    </button>
  );
}
