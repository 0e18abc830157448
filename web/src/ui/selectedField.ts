import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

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
