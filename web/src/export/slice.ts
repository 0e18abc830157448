import type { Detail } from '../api/types';
import type { Region } from '../context/region';
import { indexOfCell, operandOf } from '../context/spot';

/**
 * A region as a reference to a slice. A convolution's columns run over several axes, so a region that is no box of
 * those axes has none.
 */
export function sliceOf(detail: Detail, { matrix, row, col, rows, cols }: Region): string | undefined {
  const first = indexOfCell(detail, { matrix, row, col });
  const last = indexOfCell(detail, { matrix, row: row + rows - 1, col: col + cols - 1 });
  const lengths = first.map((start, axis) => (last[axis] ?? 0) - start + 1);
  const isBox = lengths.every((length) => length > 0) && lengths.reduce((a, b) => a * b, 1) === rows * cols;
  const brackets = first.map((start, axis) => (lengths[axis] === 1 ? start : `${start}:${(last[axis] ?? 0) + 1}`));
  return isBox && first.length > 0 ? `=${operandOf(detail.node.address)}[${brackets.join(', ')}]` : undefined;
}
