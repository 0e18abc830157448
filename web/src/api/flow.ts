import { exchange, modelRoute } from './client';
import type { Flow, FlowRequest } from './types';

/** A run's pass, with the stage that holds a node opened. */
export function describeFlow(model: string, node: string, request: FlowRequest, signal?: AbortSignal): Promise<Flow> {
  return exchange(`${modelRoute(model)}/run/flow?${new URLSearchParams({ node })}`, request, signal);
}
