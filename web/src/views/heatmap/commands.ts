import { signal } from '@preact/signals';
import { commands } from '../../commands';
import type { Heatmap } from './heatmap';
import { toggleOutliers } from './settings';

/** The heatmap on screen, which the commands act on. */
export const active = signal<Heatmap | undefined>(undefined);

interface Action {
  id: string;
  title: string;
  key: string;
  enabled?: (heatmap: Heatmap) => boolean;
  run: (heatmap: Heatmap) => void;
}

const actions: Action[] = [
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
