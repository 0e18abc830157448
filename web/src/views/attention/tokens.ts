// Which of a run's tokens lie along the axes of a capture.
import type { Cell, RunTokens, Tensor } from '../../api/types';
import { visibleToken } from '../../runtime/tokens';
import type { Axis } from '../heatmap/geometry/axis';

export interface Captured {
  shape: number[];
  tensor: Tensor;
  /** Those of the run, if the tensor is of one. */
  runTokens?: RunTokens;
}

/** The tokens along one axis. */
export interface Labels {
  /** The position in the sequence at which the axis begins. */
  first: number;
  texts: string[];
  padding: boolean[];
}

/** How many matrices each sequence of the batch has, unless the matrices are not divided by sequence. */
export function matricesPerSequence({ shape, tensor: { axes, layout } }: Captured): number | undefined {
  return axes[0]?.meaning === 'batch' && layout.rowAxis > 0 ? layout.matrices / (shape[0] ?? 1) : undefined;
}

export function sequenceOf(captured: Captured, matrix: number): number {
  return Math.floor(matrix / (matricesPerSequence(captured) ?? Number.POSITIVE_INFINITY));
}

export function labelsOn(captured: Captured, axis: number, matrix: number): Labels | undefined {
  const { shape, tensor, runTokens } = captured;
  const first = tensor.axes[axis]?.firstToken;
  // Where the rows are the batch, each has tokens of its own.
  const isOneSequence = matricesPerSequence(captured) !== undefined || runTokens?.texts.length === 1;
  if (first === undefined || !runTokens || !isOneSequence) {
    return undefined;
  }
  const sequence = sequenceOf(captured, matrix);
  const along = <T>(all: T[][]) => all[sequence]?.slice(first, first + (shape[axis] ?? 0)) ?? [];
  return { first, texts: along(runTokens.texts).map(visibleToken), padding: along(runTokens.padding) };
}

export function labelsOfSide(captured: Captured, side: Axis, matrix: number): Labels | undefined {
  const { rowAxis, colAxis } = captured.tensor.layout;
  const [first, end] = side === 'rows' ? [rowAxis, colAxis] : [colAxis, captured.shape.length];
  return end - first === 1 ? labelsOn(captured, first, matrix) : undefined;
}

/** Where a position of the sequence lies along an axis, if it does. */
export function placeOf(labels: Labels | undefined, position: number | undefined): number | undefined {
  const place = labels && position !== undefined ? position - labels.first : -1;
  return labels?.texts[place] === undefined ? undefined : place;
}

/** The token that a cell belongs to. In attention that is its query. */
export function tokenOfCell(
  { shape, tensor }: Captured,
  cell: Cell,
): { position: number; sequence: number } | undefined {
  const { rows, cols } = tensor.layout;
  const flat = (cell.matrix * rows + cell.row) * cols + cell.col;
  const indexOn = (axis: number) => {
    const stride = shape.slice(axis + 1).reduce((product, length) => product * length, 1);
    return Math.floor(flat / stride) % (shape[axis] ?? 1);
  };
  const axis = tensor.axes.findIndex(({ firstToken }) => firstToken !== undefined);
  const first = tensor.axes[axis]?.firstToken;
  if (first === undefined) {
    return undefined;
  }
  return { position: first + indexOn(axis), sequence: tensor.axes[0]?.meaning === 'batch' ? indexOn(0) : 0 };
}
