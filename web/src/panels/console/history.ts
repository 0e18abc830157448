import { recall, remember } from '../../ui/storage';

const storageKey = 'console.history';
const mostKept = 200;
// A longer query lasts only as long as the page, or a few could fill the browser's storage.
const longestStored = 10_000;

function stored(): string[] {
  try {
    const queries: unknown = JSON.parse(recall(storageKey) ?? '[]');
    return Array.isArray(queries) ? queries.filter((query) => typeof query === 'string') : [];
  } catch {
    return [];
  }
}

/** The queries that were run, which the browser keeps, and a place among them. */
export class History {
  private queries = stored();
  private position = this.queries.length;
  private unsent = '';

  /** A query that is run again moves to the end. What other windows have added meanwhile is kept. */
  add(query: string): void {
    const others = [...new Set([...this.queries, ...stored()])].filter((other) => other !== query);
    this.queries = [...others, query].slice(-mostKept);
    this.position = this.queries.length;
    remember(storageKey, JSON.stringify(this.queries.filter(({ length }) => length <= longestStored)));
  }

  /** Returns an older or a newer query, and after the newest what was being typed. At either end there is none. */
  step(by: 1 | -1, typed: string): string | undefined {
    const target = this.position + by;
    if (target < 0 || target > this.queries.length) {
      return undefined;
    }
    if (this.position === this.queries.length) {
      this.unsent = typed;
    }
    this.position = target;
    return this.queries[target] ?? this.unsent;
  }
}
