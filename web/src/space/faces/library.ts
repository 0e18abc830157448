// Fetches the faces' patches in batches, and keeps those that were wanted last.
import { type Face, MostThumbnails, type Thumbnail, type ThumbnailQuery } from '../../api/types';
import { type Patch, type PatchKey, patchId } from '../../views/heatmap/data/patch';
import { Sheet, sheetId } from './sheet';

/** A patch of a sheet, or without a key its overview. */
export interface Wish {
  sheet: Sheet;
  key?: PatchKey;
  mayRead: boolean;
  /** What it takes: the blocks that come back, and the values that the engine reads. */
  blocks: number;
  values: number;
}

interface LibraryOptions {
  fetch(queries: ThumbnailQuery[], signal: AbortSignal): Promise<Thumbnail[]>;
  /** Told of each batch as it begins. After one has failed, nothing is fetched until retry. */
  began(batch: Promise<void>): void;
}

/** A browser makes six requests at a time, and the scene and the panels need some of them. */
const LANES = 2;
/** A batch stays small enough for the picture to sharpen bit by bit, and for little to be lost when it is given up. */
const BATCH_BLOCKS = 2 ** 17;
const BATCH_VALUES = 2 ** 24;
/** At 16 bytes a block, these take 64 MiB. */
const KEPT_BLOCKS = 2 ** 22;
const KEPT_SHEETS = 8192;

function wishId({ sheet, key }: Wish): string {
  return `${key ? patchId(key) : ''}/${sheet.id}`;
}

function isUnmet({ sheet, key, mayRead }: Wish): boolean {
  if (key) {
    return sheet.state === 'ready' && !sheet.has(key);
  }
  return sheet.state === undefined || sheet.isOutdated || (sheet.state === 'unindexed' && mayRead);
}

function moveToEnd<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
  map.delete(key);
  map.set(key, value);
}

export class Library {
  /** It grows with each batch that arrives. */
  arrivals = 0;
  /** Both are in the order in which they were last wanted. */
  private readonly sheets = new Map<string, Sheet>();
  private readonly kept = new Map<Patch, Sheet>();
  private readonly batches = new Map<AbortController, string[]>();
  private wishes = new Map<string, Wish>();
  private stalled = false;

  constructor(private readonly options: LibraryOptions) {}

  get all(): Sheet[] {
    return [...this.sheets.values()];
  }

  sheetOf(face: Face): Sheet {
    const sheet = this.sheets.get(sheetId(face)) ?? new Sheet(face);
    moveToEnd(this.sheets, sheet.id, sheet);
    return sheet;
  }

  /** Replaces the list of what is wanted, most urgent first. */
  want(wishes: readonly Wish[]): void {
    this.wishes = new Map(wishes.map((wish) => [wishId(wish), wish]));
    for (const [controller, ids] of this.batches) {
      if (!ids.some((id) => this.wishes.has(id))) {
        this.batches.delete(controller);
        controller.abort();
      }
    }
    for (const wish of wishes) {
      this.keep(wish);
    }
    this.evict();
    this.fillLanes();
  }

  /** Has the matrices that could not be shown asked about again. It says whether there are any. */
  reconsider(): boolean {
    const waiting = this.all.filter(({ state }) => state === 'remote' || state === 'unindexed' || state === 'pending');
    for (const sheet of waiting) {
      sheet.isOutdated = true;
    }
    return waiting.length > 0;
  }

  retry(): void {
    this.stalled = false;
    this.fillLanes();
  }

  private keep({ sheet, key }: Wish): void {
    const patch = key && sheet.patches.get(patchId(key));
    if (patch) {
      moveToEnd(this.kept, patch, sheet);
    }
  }

  private evict(): void {
    for (const id of this.sheets.keys()) {
      if (this.sheets.size <= KEPT_SHEETS) {
        break;
      }
      this.sheets.delete(id);
    }
    let blocks = [...this.kept.keys()].reduce((sum, patch) => sum + patch.rows * patch.cols, 0);
    for (const [patch, sheet] of this.kept) {
      if (blocks <= KEPT_BLOCKS && this.kept.size <= KEPT_SHEETS) {
        break;
      }
      blocks -= patch.rows * patch.cols;
      this.kept.delete(patch);
      sheet.patches.delete(patchId(patch));
    }
  }

  private fillLanes(): void {
    while (!this.stalled && this.batches.size < LANES) {
      const batch = this.nextBatch();
      if (batch.length === 0) {
        return;
      }
      this.options.began(this.load(batch));
    }
  }

  private nextBatch(): Wish[] {
    const loading = new Set([...this.batches.values()].flat());
    const batch: Wish[] = [];
    let blocks = 0;
    let values = 0;
    for (const [id, wish] of this.wishes) {
      if (batch.length === MostThumbnails || blocks >= BATCH_BLOCKS || values >= BATCH_VALUES) {
        break;
      }
      if (!loading.has(id) && isUnmet(wish)) {
        batch.push(wish);
        blocks += wish.blocks;
        values += wish.values;
      }
    }
    return batch;
  }

  private async load(batch: readonly Wish[]): Promise<void> {
    const controller = new AbortController();
    this.batches.set(controller, batch.map(wishId));
    const queries = batch.map(({ sheet: { address, matrix }, key, mayRead }) => ({ address, matrix, key, mayRead }));
    const [result] = await Promise.allSettled([this.options.fetch(queries, controller.signal)]);
    if (!this.batches.delete(controller)) {
      return;
    }
    if (result.status === 'rejected') {
      this.stalled = true;
      throw result.reason;
    }
    for (const [k, wish] of batch.entries()) {
      const thumbnail = result.value[k];
      if (thumbnail) {
        wish.sheet.take(thumbnail);
        this.keep(wish);
      }
    }
    this.arrivals++;
    this.fillLanes();
  }
}
