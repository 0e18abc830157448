import { exchangeForFile, modelRoute } from './client';
import type { LatticeRequest } from './types';

/** The blocks of some boxes of a tensor, as a patch of one row. It never reads from the network. */
export async function fetchLattices(
  id: string,
  node: string,
  request: LatticeRequest,
  signal?: AbortSignal,
): Promise<ArrayBuffer> {
  return (await exchangeForFile(`${modelRoute(id)}/lattices`, { node }, request, signal)).arrayBuffer();
}
