import { exchange, get, modelRoute } from './client';
import type {
  ComponentsRequest,
  ComponentsState,
  RoundingFloor,
  SimilarityRequest,
  SimilarityState,
  Spectrum,
  SpectrumState,
} from './types';

/** One matrix of a tensor, and how many of its singular values are wanted: 0 for as many as is affordable. */
interface SpectrumQuery {
  matrix: number;
  top: number;
}

/** Explicit analysis of one open model. Aborting a request stops its job, unless another waits for it too. */
export class AnalysisApi {
  private readonly base: string;

  /** A filter narrows the tensors whose units are compared. */
  constructor(
    id: string,
    private readonly filter = '',
  ) {
    this.base = modelRoute(id);
  }

  /** Computes nothing. */
  spectrumState(node: string, query: SpectrumQuery, signal?: AbortSignal): Promise<SpectrumState> {
    return get(`${this.base}/spectrum`, { node, ...query }, signal);
  }

  spectrum(node: string, query: SpectrumQuery, signal?: AbortSignal): Promise<Spectrum> {
    return this.ask('spectrum', node, query, signal);
  }

  roundingFloor(node: string, matrix: number, signal?: AbortSignal): Promise<RoundingFloor> {
    return get(`${this.base}/rounding-floor`, { node, matrix }, signal);
  }

  similarity(node: string, request: SimilarityRequest, signal?: AbortSignal): Promise<SimilarityState> {
    return this.ask('similarity', node, request, signal);
  }

  components(node: string, request: ComponentsRequest, signal?: AbortSignal): Promise<ComponentsState> {
    return this.ask('components', node, request, signal);
  }

  /** Runs what an expression's detail says is pending. */
  async prepare(node: string, signal?: AbortSignal): Promise<void> {
    await this.ask('prepare', node, {}, signal);
  }

  private ask<T>(route: string, node: string, body: object, signal?: AbortSignal): Promise<T> {
    return exchange(`${this.base}/${route}?${new URLSearchParams({ node, filter: this.filter })}`, body, signal);
  }
}

export async function cancelJob(id: number): Promise<void> {
  await exchange('jobs/cancel', { id });
}

/** Decodes float32 values that came in base64. */
export function floatsOf(encoded: string): Float32Array {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) {
    bytes[place] = text.charCodeAt(place);
  }
  return new Float32Array(bytes.buffer);
}
