import { exchange, get, modelRoute, post } from './client';
import type { Cell, Excerpt, Found, Norms, Region, Tokens } from './types';

export interface NormsQuery {
  matrix: number;
  axis: 'rows' | 'cols';
  /** The run of lines, which is cut short at the matrix's edge. */
  first: number;
  count: number;
  /** At most so many bins come back, and at most 8,192. Their step is a power of two that divides their first line. */
  bins: number;
}

/** The norms of rows or columns, from the index. */
export function fetchNorms(id: string, node: string, query: NormsQuery, signal?: AbortSignal): Promise<Norms> {
  return get(`${modelRoute(id)}/norms`, { node, ...query }, signal);
}

export interface TokensQuery {
  first: number;
  /** At most 4,096. */
  count: number;
  /** The distance from one id to the next. It is 1 if absent. */
  step?: number;
}

/** The tokens of a tensor whose `tokens` names a side. It never reads from the network. */
export function fetchTokens(id: string, node: string, query: TokensQuery, signal?: AbortSignal): Promise<Tokens> {
  return get(`${modelRoute(id)}/tokens`, { node, ...query }, signal);
}

/** The 50 tokens that match a text best: the very text first, then with any spacing and case, then those that hold it. */
export function searchTokens(id: string, node: string, q: string, signal?: AbortSignal): Promise<Tokens> {
  return get(`${modelRoute(id)}/tokens/search`, { node, q }, signal);
}

/** The finite value of a rank in magnitude, from 0 for the largest up to 9,999. */
export function findLargest(id: string, node: string, rank: number, signal?: AbortSignal): Promise<Found> {
  return get(`${modelRoute(id)}/find/largest`, { node, rank }, signal);
}

/** The next NaN or Inf after a cell, going round at the end. Without a cell, the first. */
export function findNonFinite(id: string, node: string, after: Cell | undefined, signal?: AbortSignal): Promise<Found> {
  return get(`${modelRoute(id)}/find/non-finite`, { node, ...after }, signal);
}

/** The exact figures of a rectangle of one matrix. */
export function fetchRegion(id: string, node: string, region: Region, signal?: AbortSignal): Promise<Excerpt> {
  return get(`${modelRoute(id)}/region`, { node, ...region }, signal);
}

/** Downloads at most SampleBytes of a remote tensor, and takes the figures of those rows. */
export function takeSample(id: string, node: string, signal?: AbortSignal): Promise<Excerpt> {
  return exchange(`${modelRoute(id)}/sample?${new URLSearchParams({ node })}`, {}, signal);
}

/** Downloads the tokenizer's vocabulary. */
export function downloadTokens(id: string): Promise<void> {
  return post(`${modelRoute(id)}/tokens/fetch`, {});
}
