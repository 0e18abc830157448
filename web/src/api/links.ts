import { exchange, get, modelRoute } from './client';
import type {
  Course,
  CourseRequest,
  ExpertUse,
  HotChannels,
  ModuleRun,
  Routing,
  RoutingRequest,
  TokenPlace,
  TokenRoute,
  Wiring,
  WiringRequest,
} from './types';

/** What ties a run's captures to weights, experts and other steps. Aborting a request stops its job. */
export class LinksApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = `${modelRoute(id)}/run`;
  }

  routing(request: RoutingRequest, signal?: AbortSignal): Promise<Routing> {
    return exchange(`${this.base}/routing`, request, signal);
  }

  route(place: TokenPlace, signal?: AbortSignal): Promise<TokenRoute> {
    return exchange(`${this.base}/route`, place, signal);
  }

  expert(node: string, request: RoutingRequest, signal?: AbortSignal): Promise<ExpertUse> {
    return exchange(this.about('expert', node), request, signal);
  }

  module(node: string, signal?: AbortSignal): Promise<ModuleRun> {
    return get(`${this.base}/module`, { node }, signal);
  }

  channels(node: string, signal?: AbortSignal): Promise<HotChannels> {
    return get(`${this.base}/channels`, { node }, signal);
  }

  wiring(node: string, request: WiringRequest, signal?: AbortSignal): Promise<Wiring> {
    return exchange(this.about('wiring', node), request, signal);
  }

  course(node: string, request: CourseRequest, signal?: AbortSignal): Promise<Course> {
    return exchange(this.about('course', node), request, signal);
  }

  private about(route: string, node: string): string {
    return `${this.base}/${route}?${new URLSearchParams({ node })}`;
  }
}
