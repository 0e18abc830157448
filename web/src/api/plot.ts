import { exchange, modelRoute } from './client';
import type {
  CountRequest,
  FineHistogram,
  HistogramRequest,
  Profile,
  ProfileRequest,
  Signal,
  SignalRequest,
} from './types';

/** What the 1D views ask about one node of an open model. */
export class PlotApi {
  constructor(
    private readonly model: string,
    private readonly node: string,
  ) {}

  histogram(request: HistogramRequest, signal?: AbortSignal): Promise<FineHistogram> {
    return this.ask('histogram', request, signal);
  }

  countBetween(request: CountRequest, signal?: AbortSignal): Promise<number> {
    return this.ask('between', request, signal);
  }

  signal(request: SignalRequest, signal?: AbortSignal): Promise<Signal> {
    return this.ask('signal', request, signal);
  }

  profile(request: ProfileRequest, signal?: AbortSignal): Promise<Profile> {
    return this.ask('profile', request, signal);
  }

  private ask<T>(plot: string, request: object, signal?: AbortSignal): Promise<T> {
    return exchange(`${modelRoute(this.model)}/${plot}?${new URLSearchParams({ node: this.node })}`, request, signal);
  }
}
