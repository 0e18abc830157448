import { signal } from '@preact/signals';
import { commands } from '../../commands';
import type { Point } from './box';
import { closeUp, FITTED } from './camera';
import type { Heatmap } from './heatmap';
import { nextMode, toggleOutliers } from './settings';

/** The heatmap on screen, which the commands act on. */
export const active = signal<Heatmap | undefined>(undefined);

interface Action {
  id: string;
  title: string;
  key: string;
  enabled?: (heatmap: Heatmap) => boolean;
  run: (heatmap: Heatmap) => void;
}

function zoomToSelection(heatmap: Heatmap): void {
  const cell = heatmap.selected.value;
  heatmap.moveCamera((camera, stage) => (cell ? closeUp(stage, cell) : camera));
}

const DIRECTIONS: Record<string, Point> = {
  Left: { x: -1, y: 0 },
  Right: { x: 1, y: 0 },
  Up: { x: 0, y: -1 },
  Down: { x: 0, y: 1 },
};

function arrowActions(name: string, by: Point): Action[] {
  const word = name.toLowerCase();
  return [
    {
      id: `select${name}`,
      title: `Move the selection ${word}`,
      key: `Arrow${name}`,
      run: (heatmap) => heatmap.step(by),
    },
    { id: `pan${name}`, title: `Pan ${word}`, key: `Shift+Arrow${name}`, run: (heatmap) => heatmap.panBy(by) },
  ];
}

const actions: Action[] = [
  { id: 'fit', title: 'Fit the whole matrix', key: 'F', run: (heatmap) => heatmap.moveCamera(() => FITTED) },
  { id: 'zoomIn', title: 'Zoom in', key: '+', run: (heatmap) => heatmap.zoomBy(2) },
  { id: 'zoomOut', title: 'Zoom out', key: '-', run: (heatmap) => heatmap.zoomBy(1 / 2) },
  {
    id: 'zoomToCell',
    title: 'Zoom to the selected cell',
    key: 'Z',
    enabled: (heatmap) => heatmap.selected.value !== undefined,
    run: zoomToSelection,
  },
  ...Object.entries(DIRECTIONS).flatMap(([name, by]) => arrowActions(name, by)),
  {
    id: 'previousMatrix',
    title: 'Previous matrix of the stack',
    key: ',',
    enabled: (heatmap) => heatmap.matrix.value > 0,
    run: (heatmap) => heatmap.showMatrix(heatmap.matrix.value - 1),
  },
  {
    id: 'nextMatrix',
    title: 'Next matrix of the stack',
    key: '.',
    enabled: (heatmap) => heatmap.matrix.value < heatmap.subject.tensor.layout.matrices - 1,
    run: (heatmap) => heatmap.showMatrix(heatmap.matrix.value + 1),
  },
  { id: 'nextShading', title: 'Next shading', key: 'S', run: nextMode },
  { id: 'toggleOutliers', title: 'Show or hide the marks of outliers', key: 'O', run: toggleOutliers },
];

commands.register(
  ...actions.map(({ id, title, key, enabled, run }) => ({
    id: `heatmap.${id}`,
    title,
    key,
    group: 'Heatmap',
    enabled: () => active.value !== undefined && (enabled?.(active.value) ?? true),
    run: () => active.value && run(active.value),
  })),
);
