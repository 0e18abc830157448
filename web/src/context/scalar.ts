import { type Asked, useAnswer } from '../api/answer';
import { api } from '../api/client';
import type { Scalar } from '../api/types';
import { inspection } from '.';

/** The selected value, if a cell is selected and can be read. */
export function useScalar(): Asked<Scalar> {
  const id = inspection.model.value?.id;
  const selection = inspection.selection.value;
  const readable = id !== undefined && selection.kind === 'cell' && inspection.values.value === 'ready';
  return useAnswer(
    [id, selection],
    readable ? (signal) => api.model(id).scalar(selection.address, selection.cell, signal) : undefined,
    inspection.detail.value?.tensor?.tokens,
  );
}
