// A project points at places in terms that outlast this release's way of drawing them.
import type { Cell, Detail, Spot } from '../api/types';
import { describeRegion, readRegion } from './region';

export function isProjectFile(ref: string): boolean {
  return /\.tmproj$/i.test(ref);
}

/** The TQL of a node that is computed, or undefined for one of the model's own. */
export function expressionOf(address: string): string | undefined {
  return address.startsWith('=') ? address.slice(1) : undefined;
}

/** A node as an operand of a tensor expression. With "=" before it, such an expression is a reference. */
export function operandOf(address: string): string {
  const expression = expressionOf(address);
  return expression === undefined ? `model[${JSON.stringify(address)}]` : `(${expression})`;
}

/** The lengths of the axes that choose the matrix, the row and the column. */
function axesOf({ node: { shape }, tensor }: Detail): [number[], number[], number[]] {
  const { rowAxis = 0, colAxis = 0 } = tensor?.layout ?? {};
  return [shape.slice(0, rowAxis), shape.slice(rowAxis, colAxis), shape.slice(colAxis)];
}

function unravel(position: number, lengths: number[]): number[] {
  return lengths.map((length, axis) => {
    const stride = lengths.slice(axis + 1).reduce((product, each) => product * each, 1);
    return Math.floor(position / stride) % length;
  });
}

/** A cell's coordinates, as NumPy would write them. */
export function indexOfCell(detail: Detail, { matrix, row, col }: Cell): number[] {
  const [matrices, rows, cols] = axesOf(detail);
  return [...unravel(matrix, matrices), ...unravel(row, rows), ...unravel(col, cols)];
}

/** The cell at the coordinates, if they lie inside the tensor. */
export function cellOfIndex(detail: Detail, index: readonly number[]): Cell | undefined {
  const { shape } = detail.node;
  if (index.length !== shape.length || index.some((at, axis) => at < 0 || at >= (shape[axis] ?? 0))) {
    return undefined;
  }
  const rest = [...index];
  const ravel = (lengths: number[]) => lengths.reduce((position, length) => position * length + (rest.shift() ?? 0), 0);
  const [matrices, rows, cols] = axesOf(detail);
  return { matrix: ravel(matrices), row: ravel(rows), col: ravel(cols) };
}

/** A node or one of its values. The engine fills in the model. */
export function spotOf(detail: Detail, cell?: Cell): Spot {
  const { address, name } = detail.node;
  return {
    model: '',
    address,
    name: expressionOf(address) === undefined ? name : '',
    index: cell && indexOfCell(detail, cell),
  };
}

/** Where in its tensor a spot lies, or '' for all of it. */
export function describeWithin({ index, settings }: Spot): string {
  if (index?.length) {
    return `[${index.join(', ')}]`;
  }
  const region = readRegion(settings?.region);
  return region ? `${region.matrix > 0 ? `matrix ${region.matrix}, ` : ''}${describeRegion(region)}` : '';
}

export function describeSpot(spot: Spot): string {
  const { address, name, index } = spot;
  const node = expressionOf(address) ?? (name || (address === '/' ? 'the whole model' : address));
  const within = describeWithin(spot);
  return index?.length || !within ? node + within : `${node}, ${within}`;
}

/** Undoes operandOf. */
export function referenceOf(operand: string): string | undefined {
  const [, address] = /^model\["([^"\\]*)"\]$/.exec(operand) ?? [];
  return address ?? (isBracketed(operand) ? `=${operand.slice(1, -1)}` : undefined);
}

/** Whether the first bracket closes only at the end, unlike that of "(a) - (b)". */
function isBracketed(text: string): boolean {
  let depth = 0;
  const closing = [...text].findIndex((character) => {
    depth += Number(character === '(') - Number(character === ')');
    return depth === 0;
  });
  return closing > 0 && closing === [...text].length - 1;
}
