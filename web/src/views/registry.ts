import type { ComponentType } from 'preact';
import type { Detail } from '../api/types';
import type { Subject } from '../panels/registry';
import { Registry } from '../ui/registry';

/**
 * A way to show the selection in the middle of the frame. The first that applies is the default. One that lists nodes
 * asks for them with useFiltered; the stage itself says when the filter leaves the selection out.
 */
export interface View {
  id: string;
  title: string;
  applies: (detail: Detail) => boolean;
  /** The view is held back until the values can be read. */
  needsValues: boolean;
  Component: ComponentType<Subject>;
}

export const views = new Registry<View>();
