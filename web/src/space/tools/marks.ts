// The ends of the measurement and the probes, which the URL holds.
import { computed } from '@preact/signals';
import { inspection } from '../../context';
import { formatMark, formatMarks, type Mark, parseMarks } from './mark';

const mostProbes = 8;

const measureParam = inspection.viewParam('ruler', 'model');
const probesParam = inspection.viewParam('readings', 'model');

/** None, the first or both. */
export const ends = computed(() => parseMarks(measureParam.value, 2));
export const probes = computed(() => parseMarks(probesParam.value, mostProbes));

/** Ends the measurement that is begun, or else begins another. */
export function addEnd(mark: Mark): void {
  measureParam.set(formatMarks(ends.value.length === 1 ? [...ends.value, mark] : [mark]));
}

/** A probe too many takes the place of the oldest. */
export function toggleProbe(mark: Mark): void {
  const others = probes.value.filter((probe) => formatMark(probe) !== formatMark(mark));
  probesParam.set(formatMarks(others.length < probes.value.length ? others : [...others, mark].slice(-mostProbes)));
}

export function clearMeasurement(): void {
  measureParam.set(undefined);
}

export function clearProbes(): void {
  probesParam.set(undefined);
}
