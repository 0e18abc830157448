// The selection, in the words of a node's scope.
import { SetApi } from '../api/set';
import type { Node } from '../api/types';
import { selectedNode } from '../compare/pair';
import { inspection } from '../context';
import { indexOfCell, operandOf } from '../context/spot';
import { canBeNamed, scopeOfNodes } from './setScope';
import { slicesOf } from './slices';

const pageLength = 100;

/** The outermost nodes of a set. Where they are too many for its summary, its tensors and parts. */
async function nodesOf(model: string, set: string): Promise<Node[]> {
  const { first, nodes: count } = await new SetApi(model).summary(set);
  if (first.length === count && first.every(canBeNamed)) {
    return first;
  }
  const nodes: Node[] = [];
  for (let page = pageLength; page === pageLength; ) {
    const query = { sort: '', descending: false, offset: nodes.length, limit: pageLength };
    const { rows } = await new SetApi(model).table(set, query, undefined);
    nodes.push(...rows.map(({ node }) => node));
    page = rows.length;
  }
  return nodes;
}

/** With the whole model selected it is the filter, and empty if there is none. */
export async function scopeOfSelection(): Promise<string> {
  const model = inspection.model.peek();
  const detail = inspection.detail.peek();
  const many = inspection.many.peek();
  const node = selectedNode();
  if (model && many) {
    return scopeOfNodes(await nodesOf(model.id, many));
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
