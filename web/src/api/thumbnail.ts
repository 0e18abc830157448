import { exchange, modelRoute } from './client';
import type { Thumbnail, ThumbnailQuery } from './types';

/** Pieces of many heatmaps, in the order of the queries. It never reads from the network. */
export function fetchThumbnails(id: string, queries: ThumbnailQuery[], signal?: AbortSignal): Promise<Thumbnail[]> {
  return exchange(`${modelRoute(id)}/thumbnails`, queries, signal);
}
