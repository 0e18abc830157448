/**
 * Loads what is likely to be wanted next, one value at a time. The values are kept apart from those on show, whose
 * colours would otherwise shift with what nobody sees.
 */
export class Ahead<Key, Value> {
  private likely = new Map<string, Key>();
  private readonly loaded = new Map<string, Value>();
  private loading: { id: string; controller: AbortController } | undefined;
  private isAllowed = false;
  private hasFailed = false;

  constructor(private readonly load: (key: Key, signal: AbortSignal) => Promise<Value>) {}

  /** Replaces the list, by id and most likely first, and gives up whatever is not on it. */
  expect(likely: Map<string, Key>): void {
    this.likely = likely;
    if (this.loading && !likely.has(this.loading.id)) {
      this.loading.controller.abort();
      this.loading = undefined;
    }
    for (const id of this.loaded.keys()) {
      if (!likely.has(id)) {
        this.loaded.delete(id);
      }
    }
  }

  /** Hands a value over, if it has arrived. */
  take(id: string): Value | undefined {
    const value = this.loaded.get(id);
    this.loaded.delete(id);
    return value;
  }

  /** Says whether loads may begin. */
  allow(isAllowed: boolean): void {
    this.isAllowed = isAllowed;
    void this.loadNext();
  }

  private async loadNext(): Promise<void> {
    const next = [...this.likely].find(([id]) => !this.loaded.has(id));
    if (!next || this.loading || !this.isAllowed || this.hasFailed) {
      return;
    }
    const [id, key] = next;
    const controller = new AbortController();
    this.loading = { id, controller };
    const [result] = await Promise.allSettled([this.load(key, controller.signal)]);
    if (controller.signal.aborted) {
      return;
    }
    this.loading = undefined;
    if (result.status === 'fulfilled') {
      this.loaded.set(id, result.value);
    } else {
      // The user hears of it if the value comes to be wanted.
      this.hasFailed = true;
    }
    void this.loadNext();
  }
}
