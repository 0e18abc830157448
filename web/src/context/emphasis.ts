// How a node stands to the selection, the hidden and isolated sets, and the filter. Every view asks here.
// Only the engine knows: a part's address does not begin with its tensor's, and a filter names no address at all.
import { computed, effect, type ReadonlySignal, untracked } from '@preact/signals';
import { type Asker, Lookup } from '../api/lookup';
import { SetApi } from '../api/set';
import type { Standings } from '../api/types';
import { inspection } from '.';
import { expressionOf } from './spot';

type Standing = Standings['standings'][number];

interface Upkeep {
  /** Whether the answers about the last set stand in for those about a new one. */
  keepsAnswers: () => boolean;
  /** The set is asked about again when this changes. */
  revision?: ReadonlySignal<unknown>;
}

function follow(set: { readonly value: string | undefined }, { keepsAnswers, revision }: Upkeep): Lookup<Standing> {
  const cache = new Lookup<Standing>();
  let lastModel: string | undefined;
  effect(() => {
    const id = inspection.model.value?.id;
    const text = set.value;
    const ask: Asker<Standing> | undefined =
      id !== undefined && text
        ? async (subjects, signal) => (await new SetApi(id).standings(text, subjects, signal)).standings
        : undefined;
    void (ask && revision?.value);
    untracked(() => cache.reset(ask, id === lastModel && keepsAnswers()));
    lastModel = id;
  });
  return cache;
}

const { sets } = inspection;
const selected = follow(sets.selected, { keepsAnswers: () => inspection.many.value !== undefined });
const hidden = follow(sets.hidden, { keepsAnswers: () => true });
const isolated = follow(sets.isolated, { keepsAnswers: () => true });
// The space keeps a filter that begins with "/" from reading as an address.
const filterText = computed(() => inspection.filter.value && ` ${inspection.filter.value}`);
const filtered = follow(filterText, { keepsAnswers: () => true, revision: inspection.revision });
const caches = [selected, hidden, isolated, filtered];

/** Whether some answers are still guesses. */
export const isSettling = computed(() => caches.some((cache) => cache.isWaiting.value));

function isComputed(subject: string): boolean {
  return expressionOf(subject) !== undefined;
}

/** What addresses alone tell of one selected node, so that a click lights it without waiting for the engine. */
function guess(subject: string): Standing {
  const address = inspection.many.value === undefined ? sets.selected.value : undefined;
  if (address === undefined) {
    return 'none';
  }
  if (subject === address || subject.startsWith(`${address}/`)) {
    return 'all';
  }
  return address.startsWith(`${subject}/`) ? 'some' : 'none';
}

/** How much of a subject is selected. A subject is an address, or the text of a set. */
export function selectedShare(subject: string): Standing {
  if (isComputed(subject)) {
    return subject === inspection.detail.value?.node.address ? 'all' : 'none';
  }
  return selected.of(subject) ?? guess(subject);
}

/** Whether the 3D views leave all of a subject out. */
export function isHidden(subject: string): boolean {
  return !isComputed(subject) && (hidden.of(subject) === 'all' || isolated.of(subject) === 'none');
}

export function isOutsideFilter(subject: string): boolean {
  return !isComputed(subject) && filtered.of(subject) === 'none';
}
