import { api, problemOf } from '../api/client';
import { commands } from '../commands';
import { inspection } from '../context';
import { appliedFilter } from '../context/filter';
import { type Listing, neighbouringMatch } from './matches';

async function goToMatch(step: 1 | -1): Promise<void> {
  const id = inspection.model.value?.id;
  const detail = inspection.detail.value;
  if (id === undefined || !detail) {
    return;
  }
  const signal = inspection.untilNextMove();
  const narrowed = api.model(id, appliedFilter.value);
  const listing: Listing = { all: (node) => api.model(id).children(node), matching: (node) => narrowed.children(node) };
  try {
    const match = await neighbouringMatch(listing, [...detail.ancestors, detail.node], step);
    if (match && !signal.aborted) {
      await inspection.select(match.address, { passing: true });
    }
  } catch (error) {
    inspection.problem.value = problemOf(error);
  }
}

const whenFiltered = { group: 'Query', enabled: () => appliedFilter.value !== undefined };

commands.register(
  { id: 'filter.next', title: 'Next match of the filter', key: 'F3', run: () => goToMatch(1), ...whenFiltered },
  {
    id: 'filter.previous',
    title: 'Previous match of the filter',
    key: 'Shift+F3',
    run: () => goToMatch(-1),
    ...whenFiltered,
  },
  {
    id: 'filter.clear',
    title: 'Clear the filter',
    group: 'Query',
    key: 'Shift+F',
    enabled: () => inspection.filter.value !== undefined,
    run: () => inspection.filter.set(undefined),
  },
);
