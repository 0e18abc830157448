import { get } from './client';
import type { Validation } from './types';

/** The findings on what is indexed of a model. Without a file of rules, that of TMORPH_RULES applies. */
export function fetchProblems(id: string, rules: string, signal?: AbortSignal): Promise<Validation> {
  return get(`models/${encodeURIComponent(id)}/problems`, { rules }, signal);
}
