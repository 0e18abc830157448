import { signal } from '@preact/signals';
import { inspection } from '../context';

/** The character that enters each mode of the palette. */
export type Prefix = '' | '>' | ':' | '?';

/** The palette's state, while it is open. */
export const opened = signal<{ prefix: Prefix; text: string; filterBefore: string | undefined } | undefined>(undefined);

export function restoreFilter(): void {
  if (opened.value?.prefix === ':') {
    inspection.filter.set(opened.value.filterBefore);
  }
}

export function enter(prefix: Prefix, text = ''): void {
  restoreFilter();
  const filterBefore = inspection.filter.value;
  opened.value = { prefix, text: prefix === ':' && !text ? (filterBefore ?? '') : text, filterBefore };
}

/** Opens the palette on a question in English. */
export function askInEnglish(question: string): void {
  enter('?', question.trim());
}
