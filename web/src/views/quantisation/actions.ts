// Where quantisation error is offered, and the ways into its pictures.
import { batch } from '@preact/signals';
import type { Detail, Region } from '../../api/types';
import { commands } from '../../commands';
import { inspection } from '../../context';
import { showView } from '../../shell/activeView';
import type { Mode } from '../heatmap/color/mode';
import { isShown, toggleOverlay } from '../heatmap/overlays/settings';
import { setMode } from '../heatmap/settings';
import { GROUP_ERROR, WEIGHT_ERROR } from './shadings';

/** A group may yet turn out to hold nothing that is quantised. */
export function hasQuantisation({ tensor }: Detail): boolean {
  return Boolean(tensor ? tensor.change?.quantised : inspection.model.value?.quantised);
}

export function canShade(mode: Mode): boolean {
  const tensor = inspection.detail.value?.tensor;
  return tensor !== undefined && mode.whyNot?.(tensor) === undefined;
}

function shade(mode: Mode): void {
  batch(() => {
    setMode(mode);
    if (!isShown('groups')) {
      toggleOverlay('groups');
    }
    showView('heatmap');
  });
}

export function showGroup(region: Region): void {
  inspection.selectRegion(region);
  shade(WEIGHT_ERROR);
}

commands.register(
  {
    id: 'quantisation.show',
    title: 'Show what quantisation did',
    group: 'Compare',
    enabled: () => inspection.detail.value !== undefined && hasQuantisation(inspection.detail.value),
    run: () => showView('quantization'),
  },
  {
    id: 'quantisation.error',
    title: 'Show the quantisation error under the group boundaries',
    group: 'Compare',
    enabled: () => canShade(WEIGHT_ERROR),
    run: () => shade(WEIGHT_ERROR),
  },
  {
    id: 'quantisation.groups',
    title: 'Show the quantisation error of each group',
    group: 'Compare',
    enabled: () => canShade(GROUP_ERROR),
    run: () => shade(GROUP_ERROR),
  },
);
