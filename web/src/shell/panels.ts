import type { ComponentType } from 'preact';
import type { Subject } from '../context/subject';
import { Registry } from '../ui/registry';

/** A tab of the dock. Its element marked data-focus takes the focus when the user goes to it. */
export interface Panel {
  id: string;
  title: string;
  /** Where it stands until the user moves it. Panels of one side share a group of tabs. */
  side: 'left' | 'right' | 'below';
  /** Goes to the panel, or hides it when the focus is there already. */
  key: string;
  /** A count for the tab, left out while it is 0. */
  badge?: () => number;
  Component: ComponentType<Subject>;
}

export const panels = new Registry<Panel>();
