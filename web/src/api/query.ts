import { exchange, get, modelRoute } from './client';
import type { Completion, FilterState, QueryCheck, QueryRequest, QueryResult, Translation } from './types';

/** The TQL routes of one open model. A mistake in a query is an answer, and rejects nothing. */
export class QueryApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = modelRoute(id);
  }

  run(request: QueryRequest, signal?: AbortSignal): Promise<QueryResult> {
    return exchange(`${this.base}/query`, request, signal);
  }

  check(text: string, signal?: AbortSignal): Promise<QueryCheck> {
    return exchange(`${this.base}/check`, { text }, signal);
  }

  complete(text: string, cursor: number, signal?: AbortSignal): Promise<Completion[]> {
    return exchange(`${this.base}/complete`, { text, cursor }, signal);
  }

  filter(filter: string, node: string, signal?: AbortSignal): Promise<FilterState> {
    return get(`${this.base}/filter`, { filter, node }, signal);
  }

  /** Nothing leaves the engine's machine unless useEndpoint is set. */
  translate(text: string, useEndpoint: boolean, signal?: AbortSignal): Promise<Translation> {
    return exchange(`${this.base}/question`, { text, useEndpoint }, signal);
  }
}
