import type { Detail, Region } from '../api/types';
import { indexOfCell } from '../context/spot';

function sliceOf(first: number, last: number, length: number): string {
  return first === 0 && last === length - 1 ? ':' : `${first}:${last + 1}`;
}

/** Where rows or columns run over several axes, this is the least block that holds the region. */
export function slicesOf(detail: Detail, { matrix, row, col, rows, cols }: Region): string {
  const firsts = indexOfCell(detail, { matrix, row, col });
  const lasts = indexOfCell(detail, { matrix, row: row + rows - 1, col: col + cols - 1 });
  const { shape } = detail.node;
  const { rowAxis = 0, colAxis = 0 } = detail.tensor?.layout ?? {};
  // Once an axis of the rows or of the columns varies, their later axes run through.
  const runsThrough = (axis: number) => {
    const from = axis >= colAxis ? colAxis : rowAxis;
    return firsts.slice(from, axis).join() !== lasts.slice(from, axis).join();
  };
  const slices = shape.map((length, axis) => {
    return runsThrough(axis) ? ':' : sliceOf(firsts[axis] ?? 0, lasts[axis] ?? 0, length);
  });
  return `[${slices.join(', ')}]`;
}
