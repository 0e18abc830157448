// The table's part of the URL.
import { computed } from '@preact/signals';
import type { Metric } from '../../api/types';
import { inspection } from '../../context';
import { isOfAbsentPlugin, offeredMetrics } from '../../context/metrics';

const sortParam = inspection.viewParam('sort', 'model');
const columnsParam = inspection.viewParam('columns', 'model');
const pageParam = inspection.viewParam('page');

export const pageLength = 100;
export const byName = 'name';

const usualColumns = ['parameters', 'rms', 'absmax', 'kurtosis', 'row_norm_ratio', 'col_norm_ratio'];
const pairColumns = ['relf', 'participation', 'cosine', 'rms_ratio', 'changed', 'max_change', 'new_nonfinite'];

/** What the table is sorted by: a metric's id, byName, or empty for the model's own order. */
export const order = computed(() => {
  const text = sortParam.value ?? '';
  const sort = text.replace(/^-/, '');
  const isKnown = sort === byName || offeredMetrics.value.some(({ id }) => id === sort);
  return { sort: isKnown ? sort : '', descending: isKnown && text.startsWith('-') };
});

/** Counts from 0, though the URL counts from 1. */
export const page = computed(() => (/^[1-9]\d{0,8}$/.test(pageParam.value ?? '') ? Number(pageParam.value) - 1 : 0));

/** Every figure that a single tensor can have. */
export const offeredColumns = computed(() => offeredMetrics.value.filter(({ id }) => id !== 'tensors'));

const chosen = computed(
  () => columnsParam.value?.split(',') ?? (inspection.model.value?.sides ? pairColumns : usualColumns),
);
export const columns = computed(() => offeredColumns.value.filter(({ id }) => chosen.value.includes(id)));
/** Those of plugins that are not installed. They stay in the URL, for a colleague who has them. */
export const absentColumns = computed(() => chosen.value.filter(isOfAbsentPlugin));

export function setPage(next: number): void {
  pageParam.set(next > 0 ? String(next + 1) : undefined);
}

/** Steps a column through its orders: figures largest first and names from A, then the reverse, then none. */
export function cycleOrder(column: string): void {
  const steps = column === byName ? [column, `-${column}`] : [`-${column}`, column];
  sortParam.set(steps[steps.indexOf(sortParam.value ?? '') + 1]);
  setPage(0);
}

export function toggleColumn(metric: Metric): void {
  const shown = columns.value.map(({ id }) => id);
  const next = shown.includes(metric.id) ? shown.filter((id) => id !== metric.id) : [...shown, metric.id];
  columnsParam.set([...next, ...absentColumns.value].join(',') || 'none');
}
