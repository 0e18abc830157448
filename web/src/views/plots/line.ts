// Which values the Signal view shows, and where each of them lies in the tensor.
import type { Cell, Layout, Region } from '../../api/types';
import type { Selection } from '../../context';
import { formatCount } from '../../ui/format';

export type LineKind = 'row' | 'column' | 'box' | 'all';

/** Values in their order. Without a region, they are all of the tensor's. */
export class Line {
  readonly length: number;
  private readonly box: Region;

  constructor(
    readonly kind: LineKind,
    private readonly layout: Layout,
    readonly region?: Region,
  ) {
    this.box = region ?? { matrix: 0, row: 0, col: 0, rows: layout.matrices * layout.rows, cols: layout.cols };
    this.length = this.box.rows * this.box.cols;
  }

  cellAt(place: number): Cell {
    const { matrix, row, col, cols } = this.box;
    const stacked = row + Math.floor(place / cols);
    const { rows } = this.layout;
    return { matrix: matrix + Math.floor(stacked / rows), row: stacked % rows, col: col + (place % cols) };
  }

  /** The place of a cell that lies on the line. */
  placeOf(cell: Cell): number {
    const { matrix, row, col, cols } = this.box;
    return ((cell.matrix - matrix) * this.layout.rows + cell.row - row) * cols + cell.col - col;
  }
}

export function regionThrough(kind: 'row' | 'column', { matrix, row, col }: Cell, { rows, cols }: Layout): Region {
  return kind === 'row' ? { matrix, row, col: 0, rows: 1, cols } : { matrix, row: 0, col, rows, cols: 1 };
}

function kindOf({ rows, cols }: Region, layout: Layout): LineKind {
  if (rows === 1 && cols === layout.cols) {
    return 'row';
  }
  return cols === 1 && rows === layout.rows ? 'column' : 'box';
}

export function isOneLine({ matrices, rows, cols }: Layout): boolean {
  return matrices * rows === 1 || matrices * cols === 1 || matrices * rows * cols === 0;
}

/** A selected region is the line. Otherwise the wanted kind passes through the selected cell, or the first one. */
export function lineOf(selection: Selection, layout: Layout, wanted: string | undefined, matrix: number): Line {
  if (selection.kind === 'region') {
    return new Line(kindOf(selection.region, layout), layout, selection.region);
  }
  const kind = wanted ?? (selection.kind === 'cell' ? 'row' : 'all');
  if (isOneLine(layout) || (kind !== 'row' && kind !== 'column')) {
    return new Line('all', layout);
  }
  const through = selection.kind === 'cell' ? selection.cell : { matrix, row: 0, col: 0 };
  return new Line(kind, layout, regionThrough(kind, through, layout));
}

export function describeRegion(region: Region, layout: Layout): string {
  const run = (noun: string, first: number, count: number) =>
    count === 1 ? `${noun} ${formatCount(first)}` : `${noun}s ${formatCount(first)}–${formatCount(first + count - 1)}`;
  const parts = [
    layout.matrices > 1 && `matrix ${formatCount(region.matrix)}`,
    region.rows < layout.rows && run('row', region.row, region.rows),
    region.cols < layout.cols && run('column', region.col, region.cols),
  ];
  return parts.filter(Boolean).join(', ') || 'the whole matrix';
}
