import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './Icon';
import { placeUnder } from './placement';
import { stepFocus } from './stepping';

interface MenuProps {
  id: string;
  label: string;
  tip?: string;
  /** What the button shows, if not the label and an arrow. */
  face?: ComponentChildren;
  /** The face spells out the label, which then need not be read before it. */
  faceHasLabel?: boolean;
  children: ComponentChildren;
}

export function toggleMenu(id: string): void {
  document.getElementById(id)?.togglePopover();
}

/** A button and the list that drops from it. The arrow keys move among the children marked data-item. */
export function Menu({ id, label, tip, face, faceHasLabel = !face, children }: MenuProps): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);
  const buttonId = `${id}-button`;
  const labelId = `${id}-label`;

  useLayoutEffect(() => {
    if (isOpen && list.current && button.current) {
      placeUnder(list.current, button.current);
      list.current.focus();
    }
  }, [isOpen]);

  // An open menu holds back every key of the page, so it must not stay behind when Tab leaves it.
  const closeIfLeft = ({ relatedTarget: next }: FocusEvent): void => {
    if (next instanceof Element && next !== button.current && !list.current?.contains(next)) {
      // The browser may be closing it already, which it does not allow to be asked again.
      setTimeout(() => list.current?.matches(':popover-open:not(:focus-within)') && list.current.hidePopover());
    }
  };

  return (
    <>
      <button
        type="button"
        ref={button}
        class="menu-button"
        id={buttonId}
        popovertarget={id}
        aria-labelledby={faceHasLabel ? undefined : `${labelId} ${buttonId}`}
        data-tip={tip}
      >
        {face ?? (
          <>
            {label}
            <Icon name="open" />
          </>
        )}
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
        onFocusOut={closeIfLeft}
      >
        {isOpen && children}
        <span id={labelId} hidden>
          {label}
        </span>
      </div>
    </>
  );
}
