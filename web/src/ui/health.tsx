import type { JSX } from 'preact';
import type { Node } from '../api/types';
import { formatCount, formatPlural, formatShape } from './format';

export function holdsValues({ kind }: Node): boolean {
  return kind === 'tensor' || kind === 'part' || kind === 'plane';
}

export function describeShape({ dtype, shape }: Node): string {
  return dtype === '?' ? 'unknown' : formatShape(shape);
}

/** The path, unless that had to escape the stored name or tell it from a rival. */
export function readableName({ path, name, label }: Node): string {
  return /[%~]/.test(path) || path === '' ? name || label : path;
}

/** F32 768 × 2304, or for a group 12 tensors */
export function describeContents(node: Node): string {
  return holdsValues(node) ? `${node.dtype} ${describeShape(node)}` : formatPlural(node.tensors, 'tensor');
}

/** Says in words what is wrong at or under a node. */
export function HealthMarks({ node }: { node: Node }): JSX.Element {
  const { unreadable, nonFinite } = node.health;
  const counted = (count: number, word: string) => (holdsValues(node) ? word : `${formatCount(count)} ${word}`);
  return (
    <>
      {unreadable > 0 && <span class="mark error">{counted(unreadable, 'unreadable')}</span>}
      {nonFinite > 0 && (
        <span class="mark warning">{counted(nonFinite, holdsValues(node) ? 'NaN/Inf' : 'with NaN/Inf')}</span>
      )}
    </>
  );
}
