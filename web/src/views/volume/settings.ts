// The Tensor Volume's part of the URL. Shading, scale, range, outliers and the stack's matrix are the heatmap's own.
import { computed } from '@preact/signals';
import { inspection } from '../../context';
import { Choice } from '../../shell/choice';
import type { Form, FormKind } from './forms/form';

const thresholdParam = inspection.viewParam('threshold', 'model');
const planesParam = inspection.viewParam('planes');

export const formChoice = new Choice<FormKind>('form', 'Form', [
  { value: 'heads', label: 'Split', tip: 'A relief that is split into its heads and fused parts.' },
  { value: 'relief', label: 'Relief', tip: 'One matrix, as the heatmap lays it out.' },
  { value: 'volume', label: 'Volume', tip: 'Three axes, with a threshold and slicing planes.' },
  { value: 'multiples', label: 'Multiples', tip: 'Each filter or matrix beside the others, on one range.' },
]);

/** In units of the tensor's RMS. Without one, the loudest blocks are shown. */
export const threshold = computed(() => {
  const sigmas = Number(thresholdParam.value || Number.NaN);
  return sigmas >= 0 && Number.isFinite(sigmas) ? sigmas : undefined;
});

export function setThreshold(sigmas: number | undefined): void {
  thresholdParam.set(sigmas === undefined ? undefined : String(Number(sigmas.toPrecision(3))));
}

/** For each axis of a volume, the place of its slicing plane if it has one. At first there is the floor. */
export function planesOf({ kind, courses, panels: [panel] }: Form): (number | undefined)[] {
  const written = planesParam.value?.split(',');
  return (kind === 'volume' && panel ? panel.window : []).map(({ length }, axis) => {
    if (!written) {
      return courses[axis]?.along === 'y' ? length - 1 : undefined;
    }
    return /^\d+$/.test(written[axis] ?? '') ? Math.min(Number(written[axis]), length - 1) : undefined;
  });
}

export function setPlanes(places: readonly (number | undefined)[]): void {
  planesParam.set(places.map((place) => place ?? '-').join(','));
}
