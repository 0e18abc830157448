import { exchange, get, modelRoute } from './client';
import type { ExpertLayer, ExpertSurvey, GalaxyRequest, GalaxyState, Roster, RosterRequest } from './types';

/** The experts of one open model. Aborting a request stops its job. */
export class ExpertsApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = `${modelRoute(id)}/experts`;
  }

  layers(signal?: AbortSignal): Promise<ExpertLayer[]> {
    return get(`${this.base}/layers`, {}, signal);
  }

  roster(node: string, request: RosterRequest, signal?: AbortSignal): Promise<Roster> {
    return exchange(`${this.base}/roster?${new URLSearchParams({ node })}`, request, signal);
  }

  galaxy(node: string, request: GalaxyRequest, signal?: AbortSignal): Promise<GalaxyState> {
    return exchange(`${this.base}/galaxy?${new URLSearchParams({ node })}`, request, signal);
  }

  survey(request: GalaxyRequest, signal?: AbortSignal): Promise<ExpertSurvey> {
    return exchange(`${this.base}/survey`, request, signal);
  }
}
