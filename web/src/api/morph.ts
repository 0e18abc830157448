import { exchange, get, modelRoute, order } from './client';
import type { MorphEdit, MorphOperation, MorphOutcome, MorphState, MorphStep, MorphWrite, MorphWritten } from './types';

export function listOperations(signal?: AbortSignal): Promise<MorphOperation[]> {
  return get('morph/operations', {}, signal);
}

/** Opens a recipe as a model. A mistake in the recipe is an answer, and rejects nothing. */
export function evaluateRecipe(edit: MorphEdit, signal?: AbortSignal): Promise<MorphOutcome> {
  return exchange('morph/edit', edit, signal);
}

/** The routes of a model that is a morph. */
export class MorphApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = `${modelRoute(id)}/morph`;
  }

  state(signal?: AbortSignal): Promise<MorphState> {
    return get(this.base, {}, signal);
  }

  steps(node: string, signal?: AbortSignal): Promise<MorphStep[]> {
    return get(`${this.base}/steps`, { node }, signal);
  }

  /** Pins the inputs and writes the recipe. The model that it answers takes this one's place. */
  save(path: string, replace: boolean): Promise<MorphOutcome> {
    return exchange(`${this.base}/save`, { path, replace });
  }

  /** Aborting it cancels the job, which then leaves nothing behind. */
  write(request: MorphWrite, signal: AbortSignal): Promise<MorphWritten> {
    return order(`${this.base}/write`, request, signal);
  }
}
