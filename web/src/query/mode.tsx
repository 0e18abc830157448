import type { ComponentChildren, JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** What the palette hands to the mode that it is in. */
export interface ModeProps {
  /** The id of the model that is shown. */
  id: string;
  text: string;
  onInput: (text: string) => void;
  /** Goes back to the plain search, and undoes what the mode has changed. */
  leave: () => void;
  close: () => void;
}

/** Hands the keyboard to a field as it appears: at the end of its text, or with all of it selected. */
export function useSelectedField<T extends HTMLInputElement | HTMLTextAreaElement>(all = false): RefObject<T | null> {
  const field = useRef<T>(null);
  useLayoutEffect(() => {
    const length = field.current?.value.length ?? 0;
    field.current?.focus();
    field.current?.setSelectionRange(all ? 0 : length, length);
  }, []);
  return field;
}

export function Hint({ keys, children }: { keys: string; children: ComponentChildren }): JSX.Element {
  return (
    <span class="hint">
      <kbd>{keys}</kbd> {children}
    </span>
  );
}
