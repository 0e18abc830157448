import type { ComponentType } from 'preact';
import type { Detail } from '../api/types';
import type { Subject } from '../context/subject';
import { Registry } from '../ui/registry';

/** In the order of their keys: 1, 2 and 3. */
export const DIMENSIONS = ['3D', '2D', '1D'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/**
 * A way to show the selection in the middle of the frame. The first that applies is the default. One that lists nodes
 * asks for them with useFiltered; the stage itself says when the filter leaves the selection out.
 */
export interface View {
  id: string;
  title: string;
  dimension: Dimension;
  applies: (detail: Detail) => boolean;
  /** Where it is false, a later view is the default although this one applies. */
  isDefault?: (detail: Detail) => boolean;
  /** Where it is false, the key of its dimension leads to a later view first. */
  isFirst?: (detail: Detail) => boolean;
  /** The view is held back until the values can be read. */
  needsValues: boolean;
  /** It makes do with the statistics of tiles, where a tensor has those and no values. */
  drawsTiles?: boolean;
  Component: ComponentType<Subject>;
}

export const views = new Registry<View>();

/** The offered view of a dimension that comes first among the preferred ids, or else the dimension's first. */
export function chooseView(offered: readonly View[], dimension: Dimension, preferred: string[]): View | undefined {
  const within = offered.filter((view) => view.dimension === dimension);
  return preferred.flatMap((id) => within.filter((view) => view.id === id))[0] ?? within[0];
}
