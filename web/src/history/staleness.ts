// The stale-notes of the open models and of the project, kept current without any request to the Hub.
import { computed, effect, untracked } from '@preact/signals';
import { Answer } from '../api/answer';
import { historyApi } from '../api/history';
import type { StaleNote, Staleness } from '../api/types';
import { inspection, project } from '../context';

const pollInterval = 5000;

const answer = new Answer<Staleness>();

export const staleness = computed(() => answer.state.value.value);

/** The stale-notes of the model that is shown. */
export const staleNotes = computed<readonly StaleNote[]>(
  () => staleness.value?.models[inspection.model.value?.id ?? ''] ?? [],
);

export function refreshStaleness(): void {
  if (inspection.model.peek() && !document.hidden) {
    answer.refresh();
  }
}

const subjects = computed(() => {
  const notes = project.content.value.notes?.map(({ id }) => id);
  const links = project.state.value?.links.map(({ open, state }) => [open, state]);
  return JSON.stringify([inspection.model.value?.id, inspection.status.value?.stale, notes, links]);
});

/** Looks again whenever what is open changes, and now and then, since a branch moves without notice. */
export function watchStaleness(): void {
  answer.ask(historyApi.staleness);
  effect(() => {
    if (subjects.value) {
      untracked(refreshStaleness);
    }
  });
  setInterval(refreshStaleness, pollInterval);
  window.addEventListener('focus', refreshStaleness);
}
