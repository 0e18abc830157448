import type { Layout, Region } from '../api/types';

export type { Region };

/** Reads "matrix,row,column,rows,columns". */
export function readRegion(text: string | undefined): Region | undefined {
  if (!text || !/^\d+(,\d+){4}$/.test(text)) {
    return undefined;
  }
  const [matrix = 0, row = 0, col = 0, rows = 0, cols = 0] = text.split(',').map(Number);
  return rows > 0 && cols > 0 ? { matrix, row, col, rows, cols } : undefined;
}

/** Gives nothing for a region that leaves the layout. */
export function parseRegion(text: string | undefined, layout: Layout | undefined): Region | undefined {
  const region = readRegion(text);
  if (!region || !layout) {
    return undefined;
  }
  const { matrix, row, col, rows, cols } = region;
  return matrix < layout.matrices && row + rows <= layout.rows && col + cols <= layout.cols ? region : undefined;
}

export function formatRegion({ matrix, row, col, rows, cols }: Region): string {
  return [matrix, row, col, rows, cols].join(',');
}

function describeLines(word: string, first: number, count: number): string {
  return count === 1 ? `${word} ${first}` : `${word}s ${first}–${first + count - 1}`;
}

/** "rows 0–63, column 7", ends included. */
export function describeRegion({ row, col, rows, cols }: Region): string {
  return `${describeLines('row', row, rows)}, ${describeLines('column', col, cols)}`;
}
