import type { Node } from '../api/types';

/** Whether a node is a tensor expression, which has no place in the model's tree. */
export function isExpression({ address }: Node): boolean {
  return address.startsWith('=');
}
