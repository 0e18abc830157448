import { type Asked, useAnswer } from '../api/answer';
import { SetApi } from '../api/set';
import type { SetSummary } from '../api/types';
import { formatPlural } from '../ui/format';
import { inspection } from '.';

/** What a set of the shown model holds. It follows the index. */
export function useSummary(set: string | undefined): Asked<SetSummary> {
  const id = inspection.model.value?.id;
  const question = id !== undefined && set ? (signal: AbortSignal) => new SetApi(id).summary(set, signal) : undefined;
  return useAnswer([id, set], question, inspection.revision.value);
}

/** 12 tensors, 3 parts */
export function describeMembers({ tensors, parts }: SetSummary): string {
  const counts = [
    (tensors > 0 || parts === 0) && formatPlural(tensors, 'tensor'),
    parts > 0 && formatPlural(parts, 'part'),
  ];
  return counts.filter(Boolean).join(', ');
}
