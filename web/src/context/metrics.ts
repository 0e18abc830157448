import { computed } from '@preact/signals';
import { engine, inspection } from '.';

/** The figures that the shown model can have: those of a pair only if it is one. */
export const offeredMetrics = computed(() => {
  const isPair = inspection.model.value?.sides !== undefined;
  return [...engine.metrics.value.values()].filter(({ ofPair }) => isPair || !ofPair);
});
