import { signal } from '@preact/signals';
import { useRef } from 'preact/hooks';
import { type Asked, useAnswer } from '../api/answer';
import { type HistoryQuery, historyApi } from '../api/history';
import type { History, Model, Revision } from '../api/types';
import { inspection } from '../context';
import { refreshStaleness } from './staleness';

export const free: HistoryQuery = { ask: false, hash: false };

/** What the History dialog may spend, while it is open. */
export const historyDialog = signal<HistoryQuery | undefined>(undefined);

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** A new query keeps the old answer in sight until its own arrives. */
export function useHistory(model: Model, query: HistoryQuery): Asked<History> {
  const latest = useRef(query);
  latest.current = query;
  const load = async (signal: AbortSignal): Promise<History> => {
    const history = await historyApi.of(model.id, latest.current, signal);
    refreshStaleness();
    return history;
  };
  return useAnswer([model.id], load, query);
}

/** The two models to compare for a revision, the older first. A pull request goes with its own base. */
export async function sidesOf({ a, b }: Pick<Revision, 'a' | 'b'>): Promise<[string, string]> {
  return [a || (await historyApi.base(b)).ref, b];
}

/** Opens the comparison, unless the user has gone elsewhere by the time that its base is known. */
export async function compareRevision(revision: Pick<Revision, 'a' | 'b'>): Promise<void> {
  const moved = inspection.untilNextMove();
  const [a, b] = await sidesOf(revision);
  if (!moved.aborted) {
    await inspection.open(`${a} .. ${b}`);
  }
}
