// What the palette is asked to show. It is drawn by the frame.
import { signal } from '@preact/signals';
import { inspection } from '../context';

/** The character that enters each mode of the palette. */
export type Prefix = '' | '>' | ':' | '?';

/** The palette's state, while it is open. */
export const paletteState = signal<{ prefix: Prefix; text: string; filterBefore: string | undefined } | undefined>(
  undefined,
);

export function restoreFilter(): void {
  if (paletteState.value?.prefix === ':') {
    inspection.filter.set(paletteState.value.filterBefore);
  }
}

export function enterPalette(prefix: Prefix, text = ''): void {
  restoreFilter();
  const filterBefore = inspection.filter.value;
  paletteState.value = { prefix, text: prefix === ':' && !text ? (filterBefore ?? '') : text, filterBefore };
}

/** Opens the palette on a question in English. */
export function askInEnglish(question: string): void {
  enterPalette('?', question.trim());
}
