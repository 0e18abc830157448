// Several nodes as one condition of TQL.
import { ApiError } from '../api/client';
import type { Node } from '../api/types';

type Member = Pick<Node, 'kind' | 'path' | 'address'>;

function isGroup({ kind }: Member): boolean {
  return kind !== 'tensor' && kind !== 'part';
}

/** A group is named by a glob, in which some characters of an address would mean something else. */
export function canBeNamed(node: Member): boolean {
  return !isGroup(node) || /^(\/[^*?[\\/]+)+$/.test(node.address);
}

function pathIn(nodes: readonly Member[]): string {
  return `path in [${nodes.map(({ path }) => JSON.stringify(path)).join(', ')}]`;
}

export function scopeOfNodes(nodes: readonly Member[]): string {
  if (nodes.some(({ kind }) => kind === 'part')) {
    if (!nodes.every(({ kind, address }) => kind === 'part' && /\/expert\/\d+\//.test(address))) {
      const cause = 'Parts of fused tensors share a scope only if all that is selected are parts of stacked experts.';
      const cure = 'Select one part alone, or write a scope such as `model.tensor("*.k_proj.weight")`.';
      throw new ApiError(400, { subject: '', cause, cure });
    }
    // Naming expert.index is what makes a scope see the parts of a stack.
    return `expert.index >= 0 and ${pathIn(nodes)}`;
  }
  const groups = nodes.filter(isGroup).map(({ address }) => `address like ${JSON.stringify(`${address}/*`)}`);
  const tensors = nodes.filter((node) => !isGroup(node));
  return [...groups, ...(tensors.length > 0 || groups.length === 0 ? [pathIn(tensors)] : [])].join(' or ');
}
