// How the filter stands to the model that is shown. Whatever lists nodes asks through here, and is narrowed by it.
import { computed, effect, untracked } from '@preact/signals';
import { Answer, type Asked, useAnswer } from '../api/answer';
import { api, type ModelApi } from '../api/client';
import { QueryApi } from '../api/query';
import type { FilterState, Model } from '../api/types';
import { formatCount, formatPlural } from '../ui/format';
import { inspection } from '.';

const answer = new Answer<FilterState & { text: string }>();
const address = computed(() => inspection.detail.value?.node.address ?? '');

effect(() => {
  const id = inspection.model.value?.id;
  const text = inspection.filter.value;
  const node = address.value;
  untracked(() =>
    answer.ask(
      id === undefined || text === undefined
        ? undefined
        : async (signal) => ({ text, ...(await new QueryApi(id).filter(text, node, signal)) }),
    ),
  );
});

effect(() => {
  void inspection.revision.value;
  untracked(() => answer.refresh());
});

/** The verdict on the present filter and the selected node. It follows the index. */
export const filterState = computed(() => {
  const { value } = answer.state.value;
  return value?.text === inspection.filter.value ? value : undefined;
});

/** The filter in force. One with a mistake, as a link may bring, narrows nothing. */
export const appliedFilter = computed(() => (filterState.value?.problem ? undefined : inspection.filter.value));

/** Like useAnswer, over routes that the filter narrows. It asks again as the filter changes and the index grows. */
export function useFiltered<T>(
  model: Model,
  key: unknown[],
  question: (routes: ModelApi, signal: AbortSignal) => Promise<T>,
): Asked<T> {
  const filter = appliedFilter.value;
  return useAnswer(
    [model.id, filter, ...key],
    (signal) => question(api.model(model.id, filter), signal),
    inspection.revision.value,
  );
}

/** 12 of 160 tensors */
export function describeMatches({ matches }: FilterState): string {
  return `${formatCount(matches)} of ${formatPlural(inspection.model.value?.root.tensors ?? 0, 'tensor')}`;
}
