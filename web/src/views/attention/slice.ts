// The part of the attention probabilities that the multiples and the Tensor Volume show. It stays from layer to layer.
import { inspection } from '../../context';
import { batch } from '../../runtime/state';
import type { Run } from '../volume/window';
import { parseRun } from './runs';
import { type Captured, matricesPerSequence, sequenceOf } from './tokens';

export const groupParam = inspection.viewParam('kv', 'model');
export const rangeParams = {
  heads: inspection.viewParam('heads', 'model'),
  queries: inspection.viewParam('queries', 'model'),
  keys: inspection.viewParam('keys', 'model'),
};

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

export function chosenGroup(captured: Captured): number | undefined {
  const [group, each] = [Number(groupParam.value), headsPerGroup(captured)];
  const exists = each > 0 && Number.isInteger(group) && group >= 0 && group * each < (captured.shape[1] ?? 0);
  return exists ? group : undefined;
}

/** It is absent for any other tensor. Reading it subscribes to the URL. */
export function sliceOf(captured: Captured): Slice | undefined {
  if (!captured.tensor.attention) {
    return undefined;
  }
  const [sequences = 1, heads = 1, queries = 1, keys = 1] = captured.shape;
  const [group, each] = [chosenGroup(captured), headsPerGroup(captured)];
  return {
    sequence: Math.min(batch.value, sequences - 1),
    heads: group === undefined ? parseRun(rangeParams.heads.value, heads) : { start: group * each, length: each },
    queries: parseRun(rangeParams.queries.value, queries),
    keys: parseRun(rangeParams.keys.value, keys),
  };
}

export function firstMatrixOf({ shape }: Captured, { sequence, heads }: Slice): number {
  return sequence * (shape[1] ?? 1) + heads.start;
}

/** A capture opens at the sequence that all views share. */
export function usualMatrix(captured: Captured): number {
  const slice = sliceOf(captured);
  const sequence = Math.min(batch.value, (captured.shape[0] ?? 1) - 1);
  return slice ? firstMatrixOf(captured, slice) : sequence * (matricesPerSequence(captured) ?? 0);
}

export function headOf(captured: Captured, matrix: number): number {
  return matrix - sequenceOf(captured, matrix) * (captured.shape[1] ?? 1);
}

/** Such as "KV 2", or empty where each head has keys of its own. */
export function groupNameOf(captured: Captured, head: number): string {
  const each = headsPerGroup(captured);
  return each > 0 ? `KV ${Math.floor(head / each)}` : '';
}
