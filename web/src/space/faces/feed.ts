// The faces' line to the engine, for one model.
import { effect, untracked } from '@preact/signals';
import { api } from '../../api/client';
import { fetchThumbnails } from '../../api/thumbnail';
import { inspection } from '../../context';
import { Store } from '../../views/heatmap/data/store';
import type { Page } from '../../views/heatmap/drawing/printing';
import type { Box } from '../../views/heatmap/geometry/box';
import type { Host } from '../scene';
import { type SharedLimits, sharedLimits } from './coloring';
import { Library } from './library';
import type { Sheet } from './sheet';

/** A model that is being indexed changes several times a second. Blank faces ask again after so many milliseconds. */
const PATIENCE = 1000;
const KEPT_PAGES = 64;

interface PageKey {
  sheet: Sheet;
  cells: Box;
}

function pageId({ sheet, cells }: PageKey): string {
  return `${cells.top}/${cells.left}/${sheet.id}`;
}

export class Feed {
  readonly library: Library;
  readonly pages: Store<PageKey, Page>;
  private shared: { arrivals: number; limits?: SharedLimits } = { arrivals: 0 };
  private timer: ReturnType<typeof setTimeout> | undefined;
  private readonly stopFollowing: () => void;

  constructor(
    readonly modelId: string,
    private readonly host: Host,
  ) {
    this.library = new Library({
      fetch: (queries, signal) => fetchThumbnails(modelId, queries, signal),
      began: (batch) => this.follow(batch),
    });
    this.pages = new Store({
      id: pageId,
      load: (key, signal) => this.loadPage(key, signal),
      // The stage shows the failure.
      failed: () => {},
      capacity: KEPT_PAGES,
      lanes: 2,
    });
    this.stopFollowing = effect(() => {
      if (inspection.revision.value) {
        this.timer ??= setTimeout(() => untracked(() => this.reconsider()), PATIENCE);
      }
    });
  }

  /** One range for all the matrices that have been seen. */
  get sharedLimits(): SharedLimits | undefined {
    const { arrivals } = this.library;
    if (this.shared.arrivals !== arrivals) {
      this.shared = { arrivals, limits: sharedLimits(this.library.all) };
    }
    return this.shared.limits;
  }

  pageAt(key: PageKey): Page | undefined {
    return this.pages.values.value.get(pageId(key));
  }

  retry(): void {
    this.library.retry();
    this.pages.retry();
  }

  close(): void {
    this.stopFollowing();
    clearTimeout(this.timer);
    this.library.want([]);
    this.pages.want([]);
  }

  private reconsider(): void {
    this.timer = undefined;
    if (this.library.reconsider()) {
      this.host.redraw();
    }
  }

  /** Keeps the stage busy until what the work brings is drawn. */
  private follow(work: Promise<unknown>): void {
    this.host.track(work.then(() => this.host.redraw())).catch(() => {});
  }

  private async loadPage({ sheet, cells }: PageKey, signal: AbortSignal): Promise<Page> {
    const { top, left, bottom, right } = cells;
    const box = { matrix: sheet.matrix, row: top, col: left, rows: bottom - top, cols: right - left };
    const loading = api.model(this.modelId).texts(sheet.address, box, signal);
    this.follow(loading.catch((error) => signal.aborted || Promise.reject(error)));
    return { cells, texts: (await loading).texts };
  }
}
