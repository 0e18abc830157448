// The part of the attention probabilities that the multiples and the Tensor Volume show. It stays from layer to layer.
import { inspection } from '../../context';
import { batch } from '../../runtime/state';
import type { Run } from '../volume/window';
import { firstMatrixOf, headsPerGroup, type Slice } from './layout';
import { parseRun, withoutPadding } from './runs';
import { type Captured, labelsOn, matricesPerSequence } from './tokens';

export const groupParam = inspection.viewParam('kv', 'model');
export const paddingParam = inspection.viewParam('padding', 'model');
export const rangeParams = {
  heads: inspection.viewParam('heads', 'model'),
  queries: inspection.viewParam('queries', 'model'),
  keys: inspection.viewParam('keys', 'model'),
};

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
  const sequence = Math.min(batch.value, sequences - 1);
  const trimmed = (run: Run, axis: number) =>
    paddingParam.value === 'off' ? withoutPadding(run, labelsOn(captured, axis, sequence * heads)?.padding) : run;
  return {
    sequence,
    heads: group === undefined ? parseRun(rangeParams.heads.value, heads) : { start: group * each, length: each },
    queries: trimmed(parseRun(rangeParams.queries.value, queries), 2),
    keys: trimmed(parseRun(rangeParams.keys.value, keys), 3),
  };
}

/** A capture opens at the sequence that all views share. */
export function usualMatrix(captured: Captured): number {
  const slice = sliceOf(captured);
  const sequence = Math.min(batch.value, (captured.shape[0] ?? 1) - 1);
  return slice ? firstMatrixOf(captured, slice) : sequence * (matricesPerSequence(captured) ?? 0);
}
