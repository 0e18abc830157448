// The selection, in the words of a node's scope.
import { SetApi } from '../api/set';
import type { Detail } from '../api/types';
import { selectedNode } from '../compare/pair';
import { inspection, type Region } from '../context';
import { indexOfCell, operandOf } from '../context/spot';

const pageLength = 100;

function sliceOf(first: number, last: number, length: number): string {
  return first === 0 && last === length - 1 ? ':' : `${first}:${last + 1}`;
}

/** Where rows or columns run over several axes, this is the least block that holds the region. */
export function slicesOf(detail: Detail, { matrix, row, col, rows, cols }: Region): string {
  const firsts = indexOfCell(detail, { matrix, row, col });
  const lasts = indexOfCell(detail, { matrix, row: row + rows - 1, col: col + cols - 1 });
  const { shape } = detail.node;
  const layout = detail.tensor?.layout;
  // The axes of the columns are the last ones, and once one of them varies, all that follow it run through.
  const columnAxes = shape.map((_, axis) => shape.slice(axis).reduce((a, b) => a * b, 1) <= (layout?.cols ?? 0));
  const runsThrough = (axis: number) =>
    shape.some((_, before) => before < axis && columnAxes[before] && firsts[before] !== lasts[before]);
  const slices = shape.map((length, axis) => {
    return runsThrough(axis) ? ':' : sliceOf(firsts[axis] ?? 0, lasts[axis] ?? 0, length);
  });
  return `[${slices.join(', ')}]`;
}

async function namesIn(model: string, set: string): Promise<string[]> {
  const names: string[] = [];
  for (let page = pageLength; page === pageLength; ) {
    const query = { sort: '', descending: false, offset: names.length, limit: pageLength };
    const { rows } = await new SetApi(model).table(set, query, undefined);
    names.push(...rows.map(({ node }) => node.name));
    page = rows.length;
  }
  return names;
}

/** With the whole model selected it is the filter, and empty if there is none. */
export async function scopeOfSelection(): Promise<string> {
  const model = inspection.model.peek();
  const detail = inspection.detail.peek();
  const many = inspection.many.peek();
  const node = selectedNode();
  if (model && many) {
    const names = await namesIn(model.id, many);
    return `name in [${names.map((name) => JSON.stringify(name)).join(', ')}]`;
  }
  if (!detail || !node || node.kind === 'model') {
    return inspection.filter.value ?? '';
  }
  const selection = inspection.selection.peek();
  const whole = operandOf(node.path);
  if (selection.kind === 'cell' && node.shape.length > 0) {
    return `${whole}[${indexOfCell(detail, selection.cell).join(', ')}]`;
  }
  return selection.kind === 'region' ? whole + slicesOf(detail, selection.region) : whole;
}
