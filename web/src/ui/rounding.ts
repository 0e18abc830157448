import { clamp } from './clamp';

/** The smallest of …, 0.5, 1, 2, 5, 10, … that is at least so large. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** How many significant digits tell apart values that lie a step from each other. */
export function digitsFor(value: number, step: number): number {
  const digits = Math.floor(Math.log10(Math.abs(value))) - Math.floor(Math.log10(step)) + 1;
  return clamp(digits || 1, 1, 17);
}

/** The smallest of 1, 2, 4, … that is at least so large. */
export function powerOfTwoFrom(least: number): number {
  return 2 ** Math.max(Math.ceil(Math.log2(least)), 0);
}
