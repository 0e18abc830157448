// What the layer tells the legend and the menu, which must not import three.
import { signal } from '@preact/signals';
import type { Layout, Thumbnail } from '../../api/types';
import type { Key } from '../../views/heatmap/drawing/scene';

export interface Summary {
  /** The face whose numbers the legend gives: the one under the pointer, else the selected, else the largest. */
  subject?: { path: string; layout: Layout; key: Key; hasZeros: boolean; hasRange: boolean };
  /** Counts the matrices in view that have no heatmap, by the reason. */
  blank: Partial<Record<Thumbnail['state'], number>>;
  hasOutliers: boolean;
  hasNonFinite: boolean;
}

/** It is absent while no solid in view has a face. */
export const summary = signal<Summary | undefined>(undefined);

export function publish(next: Summary | undefined): void {
  if (JSON.stringify(next) !== JSON.stringify(summary.peek())) {
    summary.value = next;
  }
}
