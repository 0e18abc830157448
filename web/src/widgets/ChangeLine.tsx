import type { JSX } from 'preact';
import { directionOf, type ScalarSides, withSign } from '../context/change';

/** One value in A and in B, and the change between them. */
export function ChangeLine({ sides: { a, b }, change }: { sides: ScalarSides; change: string }): JSX.Element {
  return (
    <span class="change-line mono">
      <span class="muted">A</span> {a.text} <span class="muted">B</span> {b.text} <span class="muted">Δ</span>{' '}
      <strong class={directionOf(change)}>{withSign(change)}</strong>
    </span>
  );
}
