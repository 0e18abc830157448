// The selection, in the words of a node's scope.
import { ApiError } from '../api/client';
import { SetApi } from '../api/set';
import { selectedNode } from '../compare/pair';
import { inspection } from '../context';
import { indexOfCell, operandOf } from '../context/spot';
import { slicesOf } from './slices';

const pageLength = 100;

async function namesIn(model: string, set: string): Promise<string[]> {
  if ((await new SetApi(model).summary(set)).parts > 0) {
    const cause = 'Of several selected nodes, only whole tensors can become a scope.';
    const cure = 'Select one part alone, or write a scope such as `model.tensor("*.k_proj.weight")`.';
    throw new ApiError(400, { subject: '', cause, cure });
  }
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
