import { exchangeForFile, get, modelRoute } from './client';
import type { LatticeRequest, Part } from './types';

/** The blocks of some boxes of a tensor, as a patch of one row. It never reads from the network. */
export async function fetchLattices(
  id: string,
  node: string,
  request: LatticeRequest,
  signal?: AbortSignal,
): Promise<ArrayBuffer> {
  return (await exchangeForFile(`${modelRoute(id)}/lattices`, { node }, request, signal)).arrayBuffer();
}

/** Where the parts of a fused or stacked tensor lie in it. */
export function fetchParts(id: string, node: string, signal?: AbortSignal): Promise<Part[]> {
  return get(`${modelRoute(id)}/parts`, { node }, signal);
}
