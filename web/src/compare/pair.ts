// The shown model as a pair, and the ways from it to its sides.
import { computed } from '@preact/signals';
import { type Asked, useAnswer } from '../api/answer';
import { CompareApi } from '../api/compare';
import type { Choice, Comparison, Detail, Model, Node } from '../api/types';
import { inspection } from '../context';
import { expressionOf } from '../context/spot';

export type Side = 'a' | 'b';

/** It is absent unless a comparison is shown. */
export const sides = computed<Record<Side, Choice> | undefined>(() => {
  const [a, b] = inspection.model.value?.sides ?? [];
  return a && b && { a, b };
});

export function isPair(): boolean {
  return sides.value !== undefined;
}

export function pairRef(a: string, b: string): string {
  return `${a} .. ${b}`;
}

/** Whether a view of the whole comparison applies: to any group, and to a selection of several nodes. */
export function showsGroupOfPair(detail: Detail): boolean {
  return isPair() && (!detail.tensor || inspection.many.value !== undefined);
}

/** It follows the measuring and the costly tests. */
export function useComparison(model: Model): Asked<Comparison> {
  return useAnswer([model.id], (signal) => new CompareApi(model.id).comparison(signal), inspection.revision.value);
}

/** The selected node, or the tensor whose plane it is. An expression has no place in another model. */
export function selectedNode(): Node | undefined {
  const detail = inspection.detail.value;
  if (!detail || expressionOf(detail.node.address) !== undefined) {
    return undefined;
  }
  return [...detail.ancestors, detail.node].findLast(({ kind }) => kind !== 'plane');
}

/** A side may have the tensor at another address, but always under its stored name. */
export function referenceIn(side: Side): string {
  const node = selectedNode();
  const storedName = node?.kind === 'tensor' ? node.match?.[side]?.names[0] : undefined;
  return storedName ?? node?.address ?? '';
}

export async function openSide(side: Side): Promise<void> {
  const ref = sides.value?.[side].ref;
  if (ref) {
    await inspection.openAt(ref, referenceIn(side));
  }
}
