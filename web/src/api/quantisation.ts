import { exchange, modelRoute } from './client';
import type { Quantisation } from './types';

interface QuantisationQuery {
  node: string;
  filter?: string | undefined;
  /** The id of the figure that orders the ranking. */
  sort?: string;
  matrix?: number;
  /** Without it, a cost that is worth stating is answered and not paid. */
  confirmed?: boolean;
}

/** Measures the quantised weights at or under a node of a comparison. Aborting keeps the tensors that are done. */
export function fetchQuantisation(id: string, query: QuantisationQuery, signal: AbortSignal): Promise<Quantisation> {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return exchange(`${modelRoute(id)}/quantisation?${new URLSearchParams(given)}`, {}, signal);
}
