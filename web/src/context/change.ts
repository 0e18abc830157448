// One value of a comparison: what it is in A, in B, and the change between them.
import type { Scalar, Term } from '../api/types';

export interface ScalarSides {
  a: Term;
  b: Term;
}

/** Absent unless the value is the change between two models. */
export function sidesOfScalar({ formula, terms: [a, b] }: Scalar): ScalarSides | undefined {
  return formula === 'B − A' && a && b ? { a, b } : undefined;
}

/** A change is written with its sign, so that its direction does not rest on colour. */
export function withSign(text: string): string {
  return Number(text) > 0 ? `+${text}` : text;
}

/** The class that colours a change by its direction. */
export function directionOf(text: string): 'change-up' | 'change-down' | undefined {
  const change = Number(text);
  if (!change) {
    return undefined;
  }
  return change > 0 ? 'change-up' : 'change-down';
}
