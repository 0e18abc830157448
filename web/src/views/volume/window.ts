// Boxes of a tensor along any of its axes, and the rectangles of the 2D layout that they mean.
import type { LatticeSpan, Region } from '../../api/types';

export interface Run {
  start: number;
  length: number;
}

/** One run for each axis. */
export type Window = readonly Run[];
/** A window that is cut into blocks. */
export type Lattice = LatticeSpan[];

/** The lengths of the axes that a layout's matrices, rows and columns are seen as. */
export type Shaping = readonly [matrices: number[], rows: number[], cols: number[]];

export function product(numbers: readonly number[]): number {
  return numbers.reduce((all, each) => all * each, 1);
}

export function valuesIn(window: Window): number {
  return product(window.map(({ length }) => length));
}

export function wholeOf(shape: readonly number[]): Window {
  return shape.map((length) => ({ start: 0, length }));
}

export function narrowed(window: Window, axis: number, start: number, length = 1): Window {
  return window.with(axis, { start, length });
}

export function commonOf(a: Window, b: Window): Window | undefined {
  const common = a.map((run, axis) => {
    const other = b[axis] ?? run;
    const start = Math.max(run.start, other.start);
    return { start, length: Math.min(run.start + run.length, other.start + other.length) - start };
  });
  return common.every(({ length }) => length > 0) ? common : undefined;
}

export function blocksIn(lattice: Lattice): number {
  return product(lattice.map(({ length, step }) => Math.ceil(length / step)));
}

/** Blocks are numbered in row-major order. */
export function blockOf(lattice: Lattice, number: number): Window {
  const window: Run[] = [];
  let rest = number;
  for (const { start, length, step } of lattice.toReversed()) {
    const blocks = Math.ceil(length / step);
    const offset = (rest % blocks) * step;
    window.push({ start: start + offset, length: Math.min(step, length - offset) });
    rest = Math.floor(rest / blocks);
  }
  return window.reverse();
}

/** The least run of several axes, taken as one, that holds a window on them. */
function joined(lengths: readonly number[], window: Window): Run {
  let [first, last] = [0, 0];
  for (const [axis, { start, length }] of window.entries()) {
    first = first * (lengths[axis] ?? 1) + start;
    last = last * (lengths[axis] ?? 1) + start + length - 1;
  }
  return { start: first, length: last - first + 1 };
}

/** The least window on several axes that holds a run of them all. */
function parted(lengths: readonly number[], { start, length }: Run): Run[] {
  let stride = product(lengths);
  let wraps = false;
  return lengths.map((side) => {
    stride /= side;
    const first = wraps ? 0 : Math.floor(start / stride) % side;
    const last = wraps ? side - 1 : Math.floor((start + length - 1) / stride) % side;
    wraps ||= last > first;
    return { start: first, length: last - first + 1 };
  });
}

/** The least rectangle that holds a window. Of several matrices it lies in the first. */
export function regionOf([matrices, rows, cols]: Shaping, window: Window): Region {
  const down = joined(rows, window.slice(matrices.length, matrices.length + rows.length));
  const across = joined(cols, window.slice(matrices.length + rows.length));
  const matrix = joined(matrices, window.slice(0, matrices.length)).start;
  return { matrix, row: down.start, col: across.start, rows: down.length, cols: across.length };
}

export function windowOf([matrices, rows, cols]: Shaping, region: Region): Window {
  return [
    ...parted(matrices, { start: region.matrix, length: 1 }),
    ...parted(rows, { start: region.row, length: region.rows }),
    ...parted(cols, { start: region.col, length: region.cols }),
  ];
}
