// A mark is a place on the address grid, so it means the same in every view and outlasts the camera.
import type { Cell, Region } from '../../api/types';

/** A node, or a rectangle of a tensor: a tile, or one value. */
export interface Mark {
  address: string;
  region?: Region;
}

export function markOf({ address, cell, region }: Mark & { cell?: Cell }): Mark {
  return { address, region: cell ? { ...cell, rows: 1, cols: 1 } : region };
}

export function isValue(region: Region): boolean {
  return region.rows === 1 && region.cols === 1;
}

export function formatMark({ address, region }: Mark): string {
  return region ? `${address}@${[region.matrix, region.row, region.col, region.rows, region.cols].join(',')}` : address;
}

function parseMark(text: string): Mark {
  const [, address, ...numbers] = /^(.+)@(\d+),(\d+),(\d+),([1-9]\d*),([1-9]\d*)$/s.exec(text) ?? [];
  const [matrix = 0, row = 0, col = 0, rows = 1, cols = 1] = numbers.map(Number);
  return address ? { address, region: { matrix, row, col, rows, cols } } : { address: text };
}

export function parseMarks(text: string | undefined, most: number): Mark[] {
  return [...new Set(text?.split(';'))].filter(Boolean).slice(0, most).map(parseMark);
}

export function formatMarks(marks: readonly Mark[]): string | undefined {
  return marks.map(formatMark).join(';') || undefined;
}
