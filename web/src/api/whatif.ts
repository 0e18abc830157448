import { exchange, get, modelRoute } from './client';
import type { WhatIf, WhatIfRanking } from './types';

/** What-if quantisation of the weights at or under a node. A filter narrows a group. */
export class WhatIfApi {
  private readonly route: string;
  private readonly scope: Record<string, string>;

  constructor(id: string, node: string, filter?: string) {
    this.route = `${modelRoute(id)}/whatif`;
    this.scope = filter ? { node, filter } : { node };
  }

  /** Computes nothing. */
  state(signal?: AbortSignal): Promise<WhatIf> {
    return get(this.route, this.scope, signal);
  }

  /** Aborting stops the job. The tensors that are done are kept. */
  run(signal?: AbortSignal): Promise<WhatIf> {
    return exchange(`${this.route}?${new URLSearchParams(this.scope)}`, {}, signal);
  }

  /** Largest figure first, once the table is known. */
  ranking(scheme: string, sort: string, signal?: AbortSignal): Promise<WhatIfRanking> {
    return get(`${this.route}/ranking`, { ...this.scope, scheme, sort }, signal);
  }
}
