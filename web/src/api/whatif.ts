import { exchange, get, modelRoute } from './client';
import type { OutlierAnswer, WhatIf, WhatIfRanking } from './types';

export interface OutlierSearch {
  scheme: string;
  /** The least norm that stands out, as a multiple of the median. */
  ratio: string;
  /** How many channels are listed and kept. */
  top: string;
}

/** What-if quantisation of the weights at or under a node. A filter narrows a group. */
export class WhatIfApi {
  private readonly model: string;
  private readonly route: string;
  private readonly scope: Record<string, string>;

  constructor(id: string, node: string, filter?: string) {
    this.model = modelRoute(id);
    this.route = `${this.model}/whatif`;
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

  /** What takes long is only priced, until it is confirmed. */
  outliers(search: OutlierSearch, confirmed: boolean, signal?: AbortSignal): Promise<OutlierAnswer> {
    return get(`${this.model}/outliers`, { ...this.scope, ...search, confirmed }, signal);
  }

  /** Largest figure first, once the table is known. */
  ranking(scheme: string, sort: string, signal?: AbortSignal): Promise<WhatIfRanking> {
    return get(`${this.route}/ranking`, { ...this.scope, scheme, sort }, signal);
  }
}
