import type { Layout } from '../api/types';

/** A rectangle of one matrix: a row, a column, a tile, a head or any box. */
export interface Region {
  matrix: number;
  row: number;
  col: number;
  rows: number;
  cols: number;
}

/** Reads "matrix,row,column,rows,columns", and gives nothing for a region that leaves the layout. */
export function parseRegion(text: string | undefined, layout: Layout | undefined): Region | undefined {
  if (!text || !layout || !/^\d+(,\d+){4}$/.test(text)) {
    return undefined;
  }
  const [matrix = 0, row = 0, col = 0, rows = 0, cols = 0] = text.split(',').map(Number);
  const inside = matrix < layout.matrices && row + rows <= layout.rows && col + cols <= layout.cols;
  return inside && rows > 0 && cols > 0 ? { matrix, row, col, rows, cols } : undefined;
}

export function formatRegion({ matrix, row, col, rows, cols }: Region): string {
  return [matrix, row, col, rows, cols].join(',');
}
