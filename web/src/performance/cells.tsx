import type { JSX } from 'preact';
import { NONE } from './figures';

/** A column's title, and what its figures mean. */
export type Column = readonly [title: string, tip: string];

/** The headings of columns of figures. */
export function Headings({ of }: { of: readonly Column[] }): JSX.Element {
  return (
    <>
      {of.map(([title, tip]) => (
        <th key={title} scope="col" class="figure" data-tip-title={title} data-tip={tip}>
          {title}
        </th>
      ))}
    </>
  );
}

/** A cell that is faint while its amount is 0, so that the eye finds the others. */
export function Figure({ amount, format }: { amount: number; format: (amount: number) => string }): JSX.Element {
  return <td class={amount > 0 ? 'figure' : 'figure faint'}>{amount > 0 ? format(amount) : NONE}</td>;
}
