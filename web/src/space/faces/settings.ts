// The faces' part of the URL. Shading, scale, lock and outliers are the 2D view's own.
import { computed } from '@preact/signals';
import { inspection } from '../../context';
import type { Mode } from '../../views/heatmap/color/mode';
import { AUTO, modes } from '../../views/heatmap/color/modes';
import { chosenMode } from '../../views/heatmap/settings';

/** An outlier lies beyond so many times its matrix's RMS, as in the 2D view. */
export const OUTLIER_SIGMAS = 6;

const facesParam = inspection.viewParam('faces', 'model');
const rangesParam = inspection.viewParam('ranges', 'model');

/** Those that need no analysis and no further pass over each tensor. */
export const faceModes: readonly Mode[] = modes.all.peek().filter(({ group }) => group === AUTO.group);
export const faceMode = computed(() => (faceModes.includes(chosenMode.value) ? chosenMode.value : AUTO));
export const showsFaces = computed(() => facesParam.value !== 'off');
export const sharesRange = computed(() => rangesParam.value === 'shared');

export function toggleFaces(): void {
  facesParam.set(showsFaces.peek() ? 'off' : undefined);
}

export function toggleSharedRange(): void {
  rangesParam.set(sharesRange.peek() ? undefined : 'shared');
}
