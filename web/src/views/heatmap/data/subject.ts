import type { ModelApi } from '../../../api/client';
import type { RunTokens, Tensor } from '../../../api/types';

/** A tensor, and the way to ask about it. */
export interface Subject {
  api: ModelApi;
  address: string;
  shape: number[];
  dtype: string;
  tensor: Tensor;
  runTokens?: RunTokens;
}
