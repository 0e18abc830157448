import { computed } from '@preact/signals';
import { engine, inspection } from '.';

/** The figures that the shown model can have: those of a pair only if it is one. */
export const offeredMetrics = computed(() => {
  const { sides, quantised, morph } = inspection.model.value ?? {};
  return [...engine.metrics.value.values()].filter(
    ({ ofPair, ofQuantised, ofMorph }) =>
      (sides !== undefined || !ofPair) && (quantised || !ofQuantised) && (morph || !ofMorph),
  );
});
