import type { Contents } from '../../api/types';
import type { Scene } from '../scene';

export const TOP = '';

/** The most solids that are kept. Those that have been out of sight longest go first. */
export const KEPT_SOLIDS = 100_000;
const BATCH_IDS = 1024;
const BATCH_SOLIDS = 8000;

/** A solid whose contents a frame shows, or would. */
export interface Wanted {
  id: string;
  inside: number;
}

interface Kept {
  contents: Contents;
  edition: number;
}

interface TreeListener {
  changed(): void;
  failed(error: unknown): void;
}

/** The loaded part of a scene. One request is out at a time, and it is dropped when no frame wants it any more. */
export class Tree {
  /** In the order of their last use. */
  private readonly kept = new Map<string, Kept>();
  private solids = 0;
  /** What is of an older edition is shown until its successor arrives. */
  private edition = 0;
  /** What is older than this is of another layout, and must not be shown beside the new one. */
  private layoutEdition = 0;
  private request: { ids: Set<string>; control: AbortController } | undefined;
  private hasFailed = false;

  constructor(
    private open: Scene['open'],
    private readonly listener: TreeListener,
  ) {}

  get isLoading(): boolean {
    return this.request !== undefined;
  }

  get size(): number {
    return this.solids;
  }

  contentsOf(id: string): Contents | undefined {
    return this.kept.get(id)?.contents;
  }

  replaceSource(open: Scene['open']): void {
    this.open = open;
    this.cancel();
    this.refresh();
    this.layoutEdition = this.edition;
  }

  refresh(): void {
    this.edition++;
    this.hasFailed = false;
  }

  cancel(): void {
    this.request?.control.abort();
    this.request = undefined;
  }

  /** Takes what a frame wants, the most urgent first. */
  want(wanted: readonly Wanted[]): void {
    for (const { id } of wanted) {
      const kept = this.kept.get(id);
      if (kept && this.kept.delete(id)) {
        this.kept.set(id, kept);
      }
    }
    this.evict(new Set(wanted.map(({ id }) => id)));
    if (!wanted.some(({ id }) => this.request?.ids.has(id))) {
      this.cancel();
      const batch = this.batchOf(wanted);
      if (batch.length > 0 && !this.hasFailed) {
        void this.load(batch);
      }
    }
  }

  /** What is missing goes before what is old, or a growing index would starve it. A new layout comes from the top. */
  private batchOf(wanted: readonly Wanted[]): string[] {
    const editionOf = ({ id }: Wanted) => this.kept.get(id)?.edition ?? -1;
    const isMissing = (each: Wanted) => editionOf(each) < this.layoutEdition;
    const old = wanted.filter((each) => !isMissing(each) && editionOf(each) < this.edition);
    const batch: string[] = [];
    let solids = 0;
    for (const { id, inside } of [...wanted.filter(isMissing), ...old.sort((a, b) => editionOf(a) - editionOf(b))]) {
      if (batch.length === BATCH_IDS || solids >= BATCH_SOLIDS) {
        break;
      }
      batch.push(id);
      solids += inside;
    }
    return batch;
  }

  private async load(ids: string[]): Promise<void> {
    const control = new AbortController();
    const edition = this.edition;
    this.request = { ids: new Set(ids), control };
    try {
      const opened = await this.open(ids, control.signal);
      control.signal.throwIfAborted();
      this.dropOlderThan(this.layoutEdition);
      ids.forEach((id, place) => {
        this.keep(id, { contents: opened[place] ?? { solids: [], links: [], signs: [] }, edition });
      });
    } catch (error) {
      if (control.signal.aborted) {
        return;
      }
      this.hasFailed = true;
      this.listener.failed(error);
    }
    this.request = undefined;
    this.listener.changed();
  }

  private keep(id: string, kept: Kept): void {
    this.drop(id);
    this.kept.set(id, kept);
    this.solids += kept.contents.solids.length;
  }

  private drop(id: string): void {
    this.solids -= this.kept.get(id)?.contents.solids.length ?? 0;
    this.kept.delete(id);
  }

  private dropOlderThan(edition: number): void {
    for (const [id, kept] of this.kept) {
      if (kept.edition < edition) {
        this.drop(id);
      }
    }
  }

  private evict(inUse: ReadonlySet<string>): void {
    for (const id of this.kept.keys()) {
      if (this.solids <= KEPT_SOLIDS || inUse.has(id)) {
        return;
      }
      this.drop(id);
    }
  }
}
