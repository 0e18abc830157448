// Where sequences, heads and KV groups lie among the matrices of attention.
import { type Gallery, headGallery } from '../heatmap/geometry/gallery';
import type { Run } from '../volume/window';
import { type Captured, sequenceOf } from './tokens';

export interface Slice {
  sequence: number;
  heads: Run;
  queries: Run;
  keys: Run;
}

/** How many neighbouring heads share a KV head, or 0 if none do. */
export function headsPerGroup({ tensor }: Captured): number {
  const each = tensor.axes[1]?.headsPerGroup ?? 0;
  return each > 1 ? each : 0;
}

export function firstMatrixOf({ shape }: Captured, { sequence, heads }: Slice): number {
  return sequence * (shape[1] ?? 1) + heads.start;
}

export function headOf(captured: Captured, matrix: number): number {
  return matrix - sequenceOf(captured, matrix) * (captured.shape[1] ?? 1);
}

/** Such as "KV 2", or empty where each head has keys of its own. */
export function groupNameOf(captured: Captured, head: number): string {
  const each = headsPerGroup(captured);
  return each > 0 ? `KV ${Math.floor(head / each)}` : '';
}

export function galleryOfHeads(captured: Captured, slice: Slice): Gallery {
  const { heads, queries, keys } = slice;
  const cells = {
    top: queries.start,
    bottom: queries.start + queries.length,
    left: keys.start,
    right: keys.start + keys.length,
  };
  return headGallery({ head: heads.start, matrix: firstMatrixOf(captured, slice) }, heads.length, cells);
}
