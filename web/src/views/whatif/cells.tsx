import type { JSX } from 'preact';
import { figureOf } from '../../api/figures';
import type { Figure, WhatIfColumn } from '../../api/types';

/** From this share of zeros on, a small relF no longer means that the tensor survives. */
const mostlyErased = 0.8;

export function columnTip({ id, label, explanation }: WhatIfColumn): Record<string, string> {
  return { 'data-tip-title': label.toLowerCase() === id ? label : `${label} (${id})`, 'data-tip': explanation };
}

/** Gives relF a bar, as a share of the largest in its table. */
export function FigureCell({ figure, largestError }: { figure: Figure; largestError: number }): JSX.Element {
  const { id, value, text } = figure;
  if (id === 'relf' && value) {
    return (
      <td class="figure bar" style={{ '--share': value / largestError }}>
        {text}
      </td>
    );
  }
  if (id === 'p0' && value !== null && value >= mostlyErased) {
    return (
      <td class="figure warning" data-tip="Most of the weights become 0.">
        {text}
      </td>
    );
  }
  return <td class={value ? 'figure' : 'figure faint'}>{text}</td>;
}

export function largestErrorOf(rows: readonly { figures: Figure[] }[]): number {
  return Math.max(...rows.map((row) => figureOf(row, 'relf')?.value ?? 0));
}
