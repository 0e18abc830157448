import { type ReadonlySignal, signal } from '@preact/signals';
import { Ahead } from './ahead';

interface StoreOptions<Key, Value> {
  id(key: Key): string;
  load(key: Key, signal: AbortSignal): Promise<Value>;
  /** Loads what may be wanted next. Without it, nothing is loaded ahead. */
  loadAhead?(key: Key, signal: AbortSignal): Promise<Value>;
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
  private readonly ahead: Ahead<Key, Value> | undefined;

  /** What is at hand, by id. It changes when a value arrives. */
  readonly values: ReadonlySignal<ReadonlyMap<string, Value>> = this.atHand;

  constructor(private readonly options: StoreOptions<Key, Value>) {
    this.ahead = options.loadAhead && new Ahead(options.loadAhead);
  }

  /** Replaces the list of what is wanted, most urgent first, and of what is likely to be wanted next. */
  want(keys: readonly Key[], likely: readonly Key[] = []): void {
    const byId = (listed: readonly Key[]) => new Map(listed.map((key) => [this.options.id(key), key]));
    this.wanted = byId(keys);
    this.adopt();
    this.ahead?.expect(byId(likely.filter((key) => !this.has(this.options.id(key)))));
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

  private has(id: string): boolean {
    return this.wanted.has(id) || this.loaded.has(id);
  }

  /** Takes over those of the wanted values that were loaded ahead. */
  private adopt(): void {
    const before = this.loaded.size;
    for (const id of this.wanted.keys()) {
      const value = this.ahead?.take(id);
      if (value !== undefined) {
        this.loaded.set(id, value);
      }
    }
    if (this.loaded.size > before) {
      this.evict();
      this.atHand.value = new Map(this.loaded);
    }
  }

  private fillLanes(): void {
    for (const [id, key] of this.wanted) {
      const hasRoom = !this.stalled && this.loading.size < this.options.lanes;
      if (hasRoom && !this.loaded.has(id) && !this.loading.has(id)) {
        void this.load(id, key);
      }
    }
    this.busy.value = this.loading.size > 0;
    this.ahead?.allow(this.loading.size === 0 && !this.stalled);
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
