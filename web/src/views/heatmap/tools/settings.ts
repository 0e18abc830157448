import { signal } from '@preact/signals';
import { inspection } from '../../../context';
import type { IconName } from '../../../ui/Icon';
import type { Unit } from './regions';

export type ToolId = 'value' | Unit | 'box' | 'measure' | 'probe';

interface Tool {
  id: ToolId;
  title: string;
  icon: IconName;
  key?: string;
  /** How it is used. */
  hint: string;
}

export const TOOLS: readonly Tool[] = [
  { id: 'value', title: 'Select values', icon: 'pointer', key: 'X', hint: 'Shift+drag selects a box.' },
  { id: 'row', title: 'Select rows', icon: 'row', key: 'R', hint: 'Or click the ruler or the norm strip.' },
  { id: 'column', title: 'Select columns', icon: 'column', key: 'Shift+C', hint: 'Or click the ruler or the strip.' },
  { id: 'head', title: 'Select heads', icon: 'head', hint: 'Or click a band of the ruler.' },
  { id: 'tile', title: 'Select tiles', icon: 'tile', hint: 'A tile is 128 × 128 values.' },
  { id: 'box', title: 'Select a box', icon: 'box', key: 'Shift+X', hint: 'Drag from corner to corner.' },
  { id: 'measure', title: 'Measure', icon: 'measure', key: 'Shift+M', hint: 'Drag between two points of the grid.' },
  { id: 'probe', title: 'Probe', icon: 'probe', key: 'Shift+P', hint: 'Click to pin a value. The selection stays.' },
];

/** What the pointer does. It is a habit of the hand and no part of the view, so the URL does not hold it. */
export const tool = signal<ToolId>('value');

export const measureParam = inspection.viewParam('measure');
export const probesParam = inspection.viewParam('probes');

export function isUnit(id: ToolId): id is Unit {
  return ['row', 'column', 'head', 'tile'].includes(id);
}
