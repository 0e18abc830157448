import { exchange, modelRoute } from './client';
import type { Lineage, LineageMap, LineageRequest } from './types';

/** Where a morph lies among its parents. Aborting a request stops its job. */
export class LineageApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = `${modelRoute(id)}/lineage`;
  }

  of(node: string, request: LineageRequest, signal?: AbortSignal): Promise<Lineage> {
    return exchange(`${this.base}?${new URLSearchParams({ node })}`, request, signal);
  }

  /** Of every layer, with the one that holds the node opened. */
  map(node: string, request: LineageRequest, signal?: AbortSignal): Promise<LineageMap> {
    return exchange(`${this.base}/map?${new URLSearchParams({ node })}`, request, signal);
  }
}
