import { exchange, get, modelRoute, post } from './client';
import type { ChangeMap, Comparison, Explained, Mapping, MappingFile, MapRequest, Model } from './types';

/** The routes of a model that is the comparison of two. */
export class CompareApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = modelRoute(id);
  }

  comparison(signal?: AbortSignal): Promise<Comparison> {
    return get(`${this.base}/comparison`, {}, signal);
  }

  /** Runs the costly tests under a node. Until it is confirmed, a high cost is only stated. */
  explain(node: string, confirmed: boolean, signal?: AbortSignal): Promise<Explained> {
    return exchange(`${this.base}/explain?${new URLSearchParams({ node, confirmed: String(confirmed) })}`, {}, signal);
  }

  /** Indexes the values of A and of B, as far as they are on this machine. */
  indexSides(signal?: AbortSignal): Promise<void> {
    return post(`${this.base}/sides/index`, {}, signal);
  }

  /** The model that it answers takes this one's place. */
  remap(mapping: Mapping): Promise<Model> {
    return exchange(`${this.base}/mapping`, mapping);
  }

  mappingFile(): Promise<MappingFile> {
    return get(`${this.base}/mapping/file`, {});
  }

  readMappingFile(file: MappingFile): Promise<Mapping> {
    return exchange(`${this.base}/mapping/file`, file);
  }
}

export function changeMap(model: string, request: MapRequest, signal?: AbortSignal): Promise<ChangeMap> {
  return exchange(`${modelRoute(model)}/scene/diff/summary`, request, signal);
}
