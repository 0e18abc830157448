import { exchange, get, modelRoute } from './client';
import type { Spectrum, SpectrumState } from './types';

/** One matrix of a tensor, and how many of its singular values are wanted: 0 for as many as is affordable. */
export interface SpectrumQuery {
  matrix: number;
  top: number;
}

/** Explicit analysis of one open model. Aborting a request stops its job, unless another waits for it too. */
export class AnalysisApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = modelRoute(id);
  }

  /** Computes nothing. */
  spectrumState(node: string, query: SpectrumQuery, signal?: AbortSignal): Promise<SpectrumState> {
    return get(`${this.base}/spectrum`, { node, ...query }, signal);
  }

  spectrum(node: string, query: SpectrumQuery, signal?: AbortSignal): Promise<Spectrum> {
    return exchange(`${this.base}/spectrum?${new URLSearchParams({ node })}`, query, signal);
  }
}
