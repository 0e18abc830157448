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

/** Whether an id, as from a link or a project, is of a plugin's figure or shading that this engine lacks. */
export function isOfAbsentPlugin(id: string): boolean {
  const start = engine.start.value;
  return id.startsWith('plugin.') && start !== undefined && !start.shadings?.some((shading) => shading.id === id);
}
