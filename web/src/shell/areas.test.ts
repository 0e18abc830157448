import { expect, test } from 'vitest';
import type { Area } from '../api/types';
import { columnsOf, fitted, gridOf } from './areas';

const panels = [
  { id: 'outliner', side: 'left' },
  { id: 'project', side: 'left' },
  { id: 'inspector', side: 'right' },
] as const;

test('a layout comes back from the dock as it went in, at any size', () => {
  const middle = [
    { size: 0.7, panels: ['view'] },
    { size: 0.3, panels: ['console', 'problems'], front: 'problems' },
  ];
  const columns: Area[] = [
    { size: 0.25, panels: ['outliner'] },
    { size: 0.75, parts: middle },
    { size: 0.2, panels: ['inspector'], hidden: true },
  ];
  for (const width of [1100, 1440, 3840]) {
    expect(columnsOf(gridOf(columns, { width, height: 1001 }))).toEqual(columns);
  }
});

test('a layout from another release is fitted to the panels of this one', () => {
  const foreign: Area[] = [
    { size: -1, panels: ['morph', 'outliner', 'outliner'], front: 'morph' },
    { size: 0.5, parts: [{ size: 1, panels: ['runtime'] }] },
    { size: 0.5, panels: ['view'], hidden: true },
  ];
  expect(fitted(foreign, panels)).toEqual([
    { size: 0.02, panels: ['outliner', 'project'] },
    { size: 0.5, panels: ['view'] },
    { size: 0.2, panels: ['inspector'], hidden: true },
  ]);
  expect(fitted(foreign.slice(0, 2), panels)).toBeUndefined();
});
