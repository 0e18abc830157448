// The heatmap's part of the URL.
import { computed } from '@preact/signals';
import { inspection } from '../../context';
import { MODES } from './shading';

export const cameraParam = inspection.viewParam('camera');
export const matrixParam = inspection.viewParam('matrix');
const shadingParam = inspection.viewParam('shading', 'model');
const outliersParam = inspection.viewParam('outliers', 'model');

export const mode = computed(() => MODES.find(({ id }) => id === shadingParam.value) ?? MODES[0]);
export const marksOutliers = computed(() => outliersParam.value !== 'off');

export function setMode(id: string): void {
  shadingParam.set(id === MODES[0].id ? undefined : id);
}

export function nextMode(): void {
  setMode((MODES[MODES.indexOf(mode.value) + 1] ?? MODES[0]).id);
}

export function toggleOutliers(): void {
  outliersParam.set(marksOutliers.value ? 'off' : undefined);
}
