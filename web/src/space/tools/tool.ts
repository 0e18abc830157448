import { signal } from '@preact/signals';
import type { IconName } from '../../ui/Icon';

type ToolId = 'pick' | 'box' | 'lasso' | 'measure' | 'probe';

interface Tool {
  id: ToolId;
  title: string;
  icon: IconName;
  key: string;
  /** How it is used. */
  hint: string;
}

const modifiers = 'Shift adds to the selection, and Alt takes from it.';

export const TOOLS: readonly Tool[] = [
  { id: 'pick', title: 'Select', icon: 'pointer', key: 'X', hint: 'Shift+click adds or removes. A drag orbits.' },
  { id: 'box', title: 'Select a box', icon: 'box', key: 'Shift+X', hint: `Drag from corner to corner. ${modifiers}` },
  { id: 'lasso', title: 'Select with a lasso', icon: 'lasso', key: 'Shift+Z', hint: `Draw round it. ${modifiers}` },
  { id: 'measure', title: 'Measure', icon: 'measure', key: 'Shift+M', hint: 'Click two places. The selection stays.' },
  { id: 'probe', title: 'Probe', icon: 'probe', key: 'Shift+P', hint: 'Click to pin a reading. The selection stays.' },
];

/** What the pointer does. It is a habit of the hand and no part of the view, so the URL does not hold it. */
export const tool = signal<ToolId>('pick');

export function isMarking(): boolean {
  return tool.value === 'measure' || tool.value === 'probe';
}
