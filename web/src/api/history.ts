import { get, modelRoute } from './client';
import type { Choice, History, Staleness } from './types';

/** The costs that the user has agreed to. */
export interface HistoryQuery {
  /** Requests to the Hub. */
  ask: boolean;
  /** Reading the weights, for their hash. */
  hash: boolean;
}

/** The routes of pins and revisions. */
export const historyApi = {
  of: (model: string, query: HistoryQuery, signal?: AbortSignal): Promise<History> =>
    get(`${modelRoute(model)}/history`, query, signal),
  staleness: (signal?: AbortSignal): Promise<Staleness> => get('staleness', {}, signal),
  base: (ref: string, signal?: AbortSignal): Promise<Choice> => get('base', { ref }, signal),
};
