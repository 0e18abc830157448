// The selected rows or columns go along into their correlation, and back out of it.
import { inspection } from '../../../context';
import { formatRegion } from '../../../context/region';

type Axis = 'rows' | 'cols';

interface Lines {
  matrix: number;
  first: number;
  count: number;
}

/** Setting it adds no step to the history. */
const regionParam = inspection.viewParam('region');

/** The lines that the selection lies in, unless that is all of them. */
export function selectedLines(axis: Axis): Lines | undefined {
  const selection = inspection.selection.peek();
  if (selection.kind !== 'cell' && selection.kind !== 'region') {
    return undefined;
  }
  const region = selection.kind === 'cell' ? { ...selection.cell, rows: 1, cols: 1 } : selection.region;
  const lines = { matrix: region.matrix, first: axis === 'rows' ? region.row : region.col, count: region[axis] };
  return lines.count === inspection.detail.peek()?.tensor?.layout[axis] ? undefined : lines;
}

/** Selects a node, and those lines in it. */
export async function selectWithLines(node: string, axis: Axis, lines: Lines | undefined): Promise<void> {
  const selecting = inspection.select(node);
  const overtaken = inspection.untilNextMove();
  await selecting;
  const layout = inspection.detail.peek()?.tensor?.layout;
  if (!lines || !layout || overtaken.aborted || inspection.problem.peek()) {
    return;
  }
  const { matrix, first, count } = lines;
  const whole = { matrix, row: 0, col: 0, rows: layout.rows, cols: layout.cols };
  const part = axis === 'rows' ? { row: first, rows: count } : { col: first, cols: count };
  regionParam.set(formatRegion({ ...whole, ...part }));
}
