import type { JSX } from 'preact';
import type { Node } from '../api/types';
import { formatCount, formatPlural, formatShape } from './format';

export function holdsValues({ kind }: Node): boolean {
  return kind === 'tensor' || kind === 'part';
}

/** F32 768 × 2304, or for a group 12 tensors */
export function describeContents(node: Node): string {
  return holdsValues(node) ? `${node.dtype} ${formatShape(node.shape)}` : formatPlural(node.tensors, 'tensor');
}

/** Says in words what is wrong at or under a node. */
export function HealthMarks({ node }: { node: Node }): JSX.Element {
  const { unreadable, nonFinite } = node.health;
  const counted = (count: number, word: string) => (holdsValues(node) ? word : `${formatCount(count)} ${word}`);
  return (
    <>
      {unreadable > 0 && <span class="mark error">{counted(unreadable, 'unreadable')}</span>}
      {nonFinite > 0 && <span class="mark warning">{counted(nonFinite, 'NaN/Inf')}</span>}
    </>
  );
}
