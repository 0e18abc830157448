import { exchange, get, modelRoute, type TableQuery } from './client';
import type { Arrangement, Coordinate, EditedSet, SetEdit, SetSummary, Standings, Table, TensorKind } from './types';

/** The routes of one open model that take sets of nodes. A set can be too long for a URL, so it is posted. */
export class SetApi {
  private readonly base: string;

  constructor(id: string) {
    this.base = `${modelRoute(id)}/set`;
  }

  edit(edit: SetEdit, signal?: AbortSignal): Promise<EditedSet> {
    return exchange(`${this.base}/edit`, edit, signal);
  }

  standings(set: string, subjects: readonly string[], signal?: AbortSignal): Promise<Standings> {
    return exchange(`${this.base}/standings`, { set, subjects }, signal);
  }

  summary(set: string, signal?: AbortSignal): Promise<SetSummary> {
    return exchange(`${this.base}/summary`, { set }, signal);
  }

  table(set: string, query: TableQuery, filter: string | undefined, signal?: AbortSignal): Promise<Table> {
    const search = new URLSearchParams(Object.entries({ ...query, filter: filter ?? '' }) as [string, string][]);
    return exchange(`${this.base}/table?${search}`, { set }, signal);
  }

  /** The coordinates of each address on the address grid. */
  places(subjects: readonly string[], signal?: AbortSignal): Promise<Coordinate[][]> {
    return exchange(`${this.base}/places`, { subjects }, signal);
  }

  arrangements(subjects: readonly string[], signal?: AbortSignal): Promise<Arrangement[]> {
    return exchange(`${this.base}/arrangements`, { subjects }, signal);
  }

  kinds(signal?: AbortSignal): Promise<TensorKind[]> {
    return get(`${this.base}/kinds`, {}, signal);
  }
}
