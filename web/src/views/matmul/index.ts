import './settings';
import type { Detail } from '../../api/types';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

/** Whether a reference is an expression with an @ in it. */
export function isProduct(reference: string): boolean {
  return expressionOf(reference)?.replace(QUOTED, '').includes('@') ?? false;
}

function hasProducts({ node, tensor }: Detail): boolean {
  if (expressionOf(node.address) !== undefined) {
    return isProduct(node.address);
  }
  if (tensor) {
    const isStackOfExperts = tensor.axes[0]?.meaning === 'expert' && node.children > 0;
    return (node.shape.length === 2 && node.kind !== 'plane') || isStackOfExperts;
  }
  const isSmallEnough = node.kind === 'layer' || node.kind === 'module' || node.kind === 'expert';
  return isSmallEnough && !['norm', 'embedding', 'convolution'].includes(node.block);
}

export const matMulView: View = {
  id: 'matmul',
  title: 'MatMul',
  dimension: '3D',
  applies: hasProducts,
  needsValues: false,
  Component: deferred(() => import('./MatMulView').then((loaded) => loaded.MatMulView)),
};
