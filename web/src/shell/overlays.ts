// The overlays of all views share one key of the URL, which holds only what differs from the defaults.
import { computed } from '@preact/signals';
import { inspection } from '../context';

const overlaysParam = inspection.viewParam('overlays', 'model');
const switches = computed(() => overlaysParam.value?.split(',') ?? []);

interface OverlaySwitches<Id> {
  isShown(id: Id): boolean;
  toggleOverlay(id: Id): void;
}

/** Reads and turns some overlays, of which the defaults are on at first. */
export function overlaySwitches<Id extends string>(defaults: readonly Id[]): OverlaySwitches<Id> {
  const switchOf = (id: Id): string => (defaults.includes(id) ? `-${id}` : id);
  return {
    isShown: (id) => defaults.includes(id) !== switches.value.includes(switchOf(id)),
    toggleOverlay(id) {
      const word = switchOf(id);
      const others = switches.value.filter((each) => each !== word);
      overlaysParam.set((others.length < switches.value.length ? others : [...others, word]).join(',') || undefined);
    },
  };
}
