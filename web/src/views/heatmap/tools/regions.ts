// The boxes that can be selected, and their names.
import type { Band, Region } from '../../../api/types';
import { clamp } from '../../../ui/clamp';
import { formatCount } from '../../../ui/format';
import type { Size } from '../data/patch';
import { NOUNS } from '../edges';
import { AXES, type Axis } from '../geometry/axis';
import { type Box, intersect, type Place, type Point } from '../geometry/box';
import type { Sides } from '../geometry/ticks';
import { TILE_SIDE } from './grid';

/** What a click on one cell may select. */
export type Unit = 'row' | 'column' | 'head' | 'tile';
export type Span = [start: number, end: number];

export function boxOf({ row, col, rows, cols }: Region): Box {
  return { top: row, left: col, bottom: row + rows, right: col + cols };
}

export function regionOf(matrix: number, { top, left, bottom, right }: Box): Region {
  return { matrix, row: top, col: left, rows: bottom - top, cols: right - left };
}

export function wholeBox({ rows, cols }: Size): Box {
  return { top: 0, left: 0, bottom: rows, right: cols };
}

export function spanOf(box: Box, axis: Axis): Span {
  return axis === 'rows' ? [box.top, box.bottom] : [box.left, box.right];
}

/** Whole rows or columns. */
export function linesBox(matrix: Size, axis: Axis, start: number, end: number): Box {
  return { ...wholeBox(matrix), ...(axis === 'rows' ? { top: start, bottom: end } : { left: start, right: end }) };
}

export function union(a: Box, b: Box): Box {
  return {
    top: Math.min(a.top, b.top),
    left: Math.min(a.left, b.left),
    bottom: Math.max(a.bottom, b.bottom),
    right: Math.max(a.right, b.right),
  };
}

function bandAt(bands: readonly Band[], index: number): Band | undefined {
  return bands.find(({ start, length }) => index >= start && index < start + length);
}

/** The fused part that holds a row or column. */
export function partAt(bands: readonly Band[], index: number): Span | undefined {
  const band = bandAt(bands, index);
  return band && [band.start, band.start + band.length];
}

/** The head, or other unit, that holds a row or column. */
export function unitAt(bands: readonly Band[], index: number): Span | undefined {
  const band = bandAt(bands, index);
  if (!band?.unitLength) {
    return undefined;
  }
  const start = index - ((index - band.start) % band.unitLength);
  return [start, Math.min(start + band.unitLength, band.start + band.length)];
}

export function unitAround(unit: Unit, { row, col }: Place, matrix: Size, sides: Sides): Box | undefined {
  if (unit === 'row') {
    return linesBox(matrix, 'rows', row, row + 1);
  }
  if (unit === 'column') {
    return linesBox(matrix, 'cols', col, col + 1);
  }
  if (unit === 'tile') {
    const top = row - (row % TILE_SIDE);
    const left = col - (col % TILE_SIDE);
    return intersect({ top, left, bottom: top + TILE_SIDE, right: left + TILE_SIDE }, wholeBox(matrix));
  }
  const rows = unitAt(sides.rows.bands, row);
  const cols = unitAt(sides.cols.bands, col);
  return rows ? linesBox(matrix, 'rows', ...rows) : cols && linesBox(matrix, 'cols', ...cols);
}

function stepSpan([start, end]: Span, by: number, cells: number, pitch: number): Span {
  const next = start + by * pitch;
  return next < 0 || next >= cells ? [start, end] : [next, Math.min(next + pitch, cells)];
}

/** The neighbour of a box: the next row, head or tile. A box that is no tile keeps its size, and stops at the edge. */
export function stepBox(box: Box, by: Point, matrix: Size): Box {
  const isTile = AXES.every((axis) => {
    const [start, end] = spanOf(box, axis);
    return start % TILE_SIDE === 0 && end === Math.min(start + TILE_SIDE, matrix[axis]);
  });
  const step = (axis: Axis, count: number): Span => {
    const [start, end] = spanOf(box, axis);
    if (isTile) {
      return stepSpan([start, end], count, matrix[axis], TILE_SIDE);
    }
    const next = clamp(start + count * (end - start), 0, matrix[axis] - (end - start));
    return [next, next + end - start];
  };
  const [top, bottom] = step('rows', by.y);
  const [left, right] = step('cols', by.x);
  return { top, left, bottom, right };
}

/** 64 × 2,304 */
export function shapeOf({ top, left, bottom, right }: Box): string {
  return `${formatCount(bottom - top)} × ${formatCount(right - left)}`;
}

/** row 7, or rows 0–63 */
export function describeSpan(noun: string, [start, end]: Span): string {
  return end - start === 1 ? `${noun} ${formatCount(start)}` : `${noun}s ${formatCount(start)}–${formatCount(end - 1)}`;
}

/** What one step along an axis is called. */
export function nounOf(axis: Axis, matrix: Size): string {
  return matrix.rows === 1 ? 'value' : NOUNS[axis];
}

/** Names the rows and columns of a box, and leaves out a side that it spans whole. */
export function describeBox(box: Box, matrix: Size): string {
  const narrowed = AXES.filter((axis) => {
    const [start, end] = spanOf(box, axis);
    return end - start < matrix[axis];
  });
  return narrowed.map((axis) => describeSpan(nounOf(axis, matrix), spanOf(box, axis))).join(', ') || 'the whole matrix';
}
