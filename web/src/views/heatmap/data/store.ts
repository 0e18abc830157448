import { type ReadonlySignal, signal } from '@preact/signals';

export interface StoreOptions<Key, Value> {
  id(key: Key): string;
  load(key: Key, signal: AbortSignal): Promise<Value>;
  /** Told why a load failed. Nothing more is loaded until retry. */
  failed(error: unknown): void;
  /** The most values that are kept, unless more are wanted at once. */
  capacity: number;
  /** The most loads at a time. */
  lanes: number;
}

/** Loads what is wanted in order, gives up what no longer is, and forgets what has gone unwanted the longest. */
export class Store<Key, Value> {
  readonly busy = signal(false);

  private readonly atHand = signal<ReadonlyMap<string, Value>>(new Map());
  /** In the order in which they were last wanted. */
  private readonly loaded = new Map<string, Value>();
  private readonly loading = new Map<string, AbortController>();
  private wanted = new Map<string, Key>();
  private stalled = false;

  /** What is at hand, by id. It changes when a value arrives. */
  readonly values: ReadonlySignal<ReadonlyMap<string, Value>> = this.atHand;

  constructor(private readonly options: StoreOptions<Key, Value>) {}

  /** Replaces the list of what is wanted, most urgent first. */
  want(keys: readonly Key[]): void {
    this.wanted = new Map(keys.map((key) => [this.options.id(key), key]));
    for (const [id, controller] of this.loading) {
      if (!this.wanted.has(id)) {
        this.loading.delete(id);
        controller.abort();
      }
    }
    for (const id of this.wanted.keys()) {
      const value = this.loaded.get(id);
      if (value !== undefined) {
        this.loaded.delete(id);
        this.loaded.set(id, value);
      }
    }
    this.fillLanes();
  }

  retry(): void {
    this.stalled = false;
    this.fillLanes();
  }

  private fillLanes(): void {
    for (const [id, key] of this.wanted) {
      const hasRoom = !this.stalled && this.loading.size < this.options.lanes;
      if (hasRoom && !this.loaded.has(id) && !this.loading.has(id)) {
        void this.load(id, key);
      }
    }
    this.busy.value = this.loading.size > 0;
  }

  private async load(id: string, key: Key): Promise<void> {
    const controller = new AbortController();
    this.loading.set(id, controller);
    const [result] = await Promise.allSettled([this.options.load(key, controller.signal)]);
    if (controller.signal.aborted) {
      return;
    }
    this.loading.delete(id);
    if (result.status === 'fulfilled') {
      this.loaded.set(id, result.value);
      this.evict();
      this.atHand.value = new Map(this.loaded);
    } else {
      this.stalled = true;
      this.options.failed(result.reason);
    }
    this.fillLanes();
  }

  private evict(): void {
    for (const id of this.loaded.keys()) {
      if (this.loaded.size > this.options.capacity && !this.wanted.has(id)) {
        this.loaded.delete(id);
      }
    }
  }
}
