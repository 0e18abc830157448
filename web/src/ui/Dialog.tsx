import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface DialogProps {
  label: string;
  class: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Chromium gives a field its focus back without its caret, and then drops what is typed. */
function restoreCaret(): void {
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement) {
    field.blur();
    field.focus();
  }
}

/** A modal box, open for as long as it is rendered. Escape or a click outside asks to close it. */
export function Dialog(props: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing, unlike removal, hands the focus back.
    return () => {
      dialog?.close();
      restoreCaret();
    };
  }, []);

  return (
    <dialog
      ref={element}
      class={`dialog ${props.class}`}
      aria-label={props.label}
      onCancel={props.onClose}
      onPointerDown={(event) => event.target === event.currentTarget && props.onClose()}
    >
      {props.children}
    </dialog>
  );
}
