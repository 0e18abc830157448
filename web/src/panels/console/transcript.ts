import { computed, signal } from '@preact/signals';
import { commands } from '../../commands';
import { inspection } from '../../context';
import { Entry } from './entry';
import { History } from './history';

const mostEntries = 50;

const byModel = signal<Readonly<Record<string, readonly Entry[]>>>({});

/** The queries that were run on the model that is shown, the oldest first. */
export const entries = computed(() => byModel.value[inspection.line.value ?? ''] ?? []);

/** What is typed at the prompt. */
export const draft = signal('');

export const history = new History();

/** Runs a query. The earlier ones fold to a line each, and one that is still running is cancelled. */
export function submit(query: string): void {
  const id = inspection.model.value?.id;
  const text = query.trim();
  if (id === undefined || text === '') {
    return;
  }
  for (const earlier of entries.value) {
    earlier.cancel();
    earlier.isOpen.value = false;
  }
  // A slow result does not take the view from a user who has gone elsewhere.
  const moved = inspection.untilNextMove();
  const entry = new Entry(id, text, (tensor) => moved.aborted || inspection.select(tensor));
  history.add(text);
  byModel.value = { ...byModel.value, [inspection.line.value ?? id]: [...entries.value, entry].slice(-mostEntries) };
  void entry.run();
}

function clear(): void {
  for (const entry of entries.value) {
    entry.cancel();
  }
  byModel.value = { ...byModel.value, [inspection.line.value ?? '']: [] };
}

commands.register({
  id: 'console.clear',
  title: 'Clear the Console',
  group: 'Query',
  enabled: () => entries.value.length > 0,
  run: clear,
});
