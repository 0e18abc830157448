import { exchange, modelRoute } from './client';
import type { MapRequest, MapSummary, StackSummary } from './types';

export function stackSummary(model: string, request: MapRequest, signal?: AbortSignal): Promise<StackSummary> {
  return exchange(`${modelRoute(model)}/scene/stack/summary`, request, signal);
}

export function mapSummary(model: string, request: MapRequest, signal?: AbortSignal): Promise<MapSummary> {
  return exchange(`${modelRoute(model)}/scene/treemap/summary`, request, signal);
}
