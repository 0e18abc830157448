import { batch, signal } from '@preact/signals';
import { problemOf } from '../../api/client';
import { QueryApi } from '../../api/query';
import type { Problem, QueryColumn, QueryRequest, QueryResult, QueryRow } from '../../api/types';
import { project } from '../../context';
import { copyText } from '../../ui/clipboard';
import { formatPlural } from '../../ui/format';
import { toCsv } from './csv';

export const pageLength = 100;
const copiedAtOnce = 100_000;

/** A result, with the request that it answers. */
export interface Page extends QueryResult {
  request: QueryRequest;
}

/** One query of the Console, and what has become of it. */
export class Entry {
  readonly page = signal<Page | undefined>(undefined);
  /** Why the engine gave no answer. */
  readonly failure = signal<Problem | undefined>(undefined);
  readonly state = signal<'running' | 'done' | 'cancelled'>('running');
  readonly isOpen = signal(true);

  private readonly routes: QueryApi;
  private request: QueryRequest;
  private running = new AbortController();

  /** onTensor is told when the query first turns out to be one tensor. */
  constructor(
    modelId: string,
    readonly text: string,
    private readonly onTensor: (reference: string) => void,
  ) {
    this.routes = new QueryApi(modelId);
    const saved = project.content.peek().queries?.some((query) => query.text === text) ?? false;
    this.request = { text, saved, confirmed: false, sort: '', descending: false, offset: 0, limit: pageLength };
  }

  /** The result, if it is a table and neither a mistake nor a cost. */
  get table(): Page | undefined {
    const page = this.page.value;
    return page && !page.problem && !page.cost ? page : undefined;
  }

  get awaitsConfirmation(): boolean {
    return this.state.value === 'done' && Boolean(this.page.value?.cost);
  }

  /** Asks the engine, with changes to the last request. The page on show stays until the answer comes. */
  run(changes: Partial<QueryRequest> = {}): Promise<void> {
    const request = { ...this.request, ...changes };
    this.request = request;
    return this.attempt(async (signal) => {
      const result = await this.routes.run(request, signal);
      if (result.tensor && !this.table) {
        this.onTensor(result.tensor);
      }
      this.page.value = { ...result, request };
    });
  }

  /** Stops the query, or declines its cost. */
  cancel(): void {
    if (this.state.value === 'running' || this.awaitsConfirmation) {
      this.running.abort();
      this.state.value = this.table ? 'done' : 'cancelled';
      this.request = this.table?.request ?? { ...this.request, confirmed: false };
    }
  }

  /** Steps a column through its orders: numbers largest first and text from A, then the reverse, then the query's. */
  sortBy({ id, numeric }: QueryColumn): Promise<void> {
    const { sort, descending } = this.request;
    if (sort !== id) {
      return this.run({ sort: id, descending: numeric, offset: 0 });
    }
    return this.run(
      descending === numeric ? { descending: !numeric, offset: 0 } : { sort: '', descending: false, offset: 0 },
    );
  }

  /** Copies every page, in the order shown. */
  copy(): Promise<void> {
    return this.attempt(async (signal) => {
      let rows: QueryRow[] = [];
      let part: QueryResult;
      do {
        const request = { ...this.request, offset: rows.length, limit: copiedAtOnce, plain: true };
        part = await this.routes.run(request, signal);
        rows = rows.concat(part.rows);
      } while (part.rows.length > 0 && rows.length < part.total);
      if (part.problem || part.cost) {
        this.page.value = { ...part, request: this.request };
      } else {
        await copyText(toCsv(part.columns, rows), `${formatPlural(rows.length, 'row')} as CSV`);
      }
    });
  }

  private async attempt(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.running.abort();
    this.running = new AbortController();
    const { signal } = this.running;
    batch(() => {
      this.state.value = 'running';
      this.failure.value = undefined;
    });
    const failure = await work(signal).then(() => undefined, problemOf);
    if (!signal.aborted) {
      batch(() => {
        this.state.value = 'done';
        this.failure.value = failure;
      });
    }
  }
}
