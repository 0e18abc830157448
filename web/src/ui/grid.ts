// The address grid: a node's coordinates come from the engine, and those within a tensor from a cell.
import type { Cell, Coordinate, Detail, Fact } from '../api/types';
import { formatCount } from './format';

const TILE = 128;

export interface GridLevel extends Omit<Coordinate, 'level'> {
  level: Coordinate['level'] | 'matrix' | 'tile row' | 'tile column' | 'row' | 'column';
}

/** The levels that a node or one of its values has, the outermost first. */
export function gridOf({ grid, tensor }: Pick<Detail, 'grid' | 'tensor'>, cell?: Cell): GridLevel[] {
  if (!tensor || !cell) {
    return grid;
  }
  const at = (level: GridLevel['level'], number: number) => ({ level, number, word: '', ordered: true });
  return [
    ...grid,
    ...(tensor.layout.matrices > 1 ? [at('matrix', cell.matrix)] : []),
    at('tile row', Math.floor(cell.row / TILE)),
    at('tile column', Math.floor(cell.col / TILE)),
    at('row', cell.row),
    at('column', cell.col),
  ];
}

/** A hash is shown as its word. No-break spaces keep a level on one line. */
function describeLevel({ level, number, word, ordered }: GridLevel): string {
  return `${level} ${ordered ? formatCount(number) : `“${word}”`}`.replaceAll(' ', '\u00a0');
}

/** The value is empty for the root and for an expression, unless a cell is given. */
export function gridFact(detail: Detail, cell?: Cell): Fact {
  return { label: 'Grid', value: gridOf(detail, cell).map(describeLevel).join(', ') };
}
