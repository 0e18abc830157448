import { computed } from '@preact/signals';
import type { ModelApi } from '../../api/client';
import type { Scalar, Tensor } from '../../api/types';
import type { Box, Place } from './box';
import { decodePatch, type Patch, type PatchKey, patchId } from './patch';
import type { Page } from './printing';
import { Composer } from './scene';
import { Store } from './store';

/** A tensor, and the way to ask about it. */
export interface Subject {
  api: ModelApi;
  address: string;
  shape: number[];
  dtype: string;
  tensor: Tensor;
}

/** A full patch takes 1 MiB. */
const MOST_PATCHES = 128;
const MOST_PAGES = 32;

function pageId(cells: Box): string {
  return `${cells.top}/${cells.left}`;
}

/** One matrix of a tensor: its patches and texts, as far as they have arrived. */
export class MatrixSource {
  readonly composer: Composer;
  readonly patches: Store<PatchKey, Patch>;
  readonly pages: Store<Box, Page>;
  readonly busy = computed(() => this.patches.busy.value || this.pages.busy.value);

  constructor(
    private readonly subject: Subject,
    readonly matrix: number,
    failed: (error: unknown) => void,
  ) {
    this.composer = new Composer(subject.tensor.indexLevel);
    // A browser makes six requests at a time, and the pointer and the other panels need some of them.
    this.patches = new Store({ id: patchId, load: this.loadPatch, failed, capacity: MOST_PATCHES, lanes: 3 });
    this.pages = new Store({ id: pageId, load: this.loadPage, failed, capacity: MOST_PAGES, lanes: 2 });
  }

  readonly loadPatch = async (key: PatchKey, signal: AbortSignal): Promise<Patch> => {
    const { api, address, tensor } = this.subject;
    return decodePatch(key, tensor.layout, await api.patch(address, { matrix: this.matrix, ...key }, signal));
  };

  private readonly loadPage = async (cells: Box, signal: AbortSignal): Promise<Page> => {
    const { top, left, bottom, right } = cells;
    const box = { matrix: this.matrix, row: top, col: left, rows: bottom - top, cols: right - left };
    const { texts } = await this.subject.api.texts(this.subject.address, box, signal);
    return { cells, texts };
  };

  loadScalar({ row, col }: Place, signal: AbortSignal): Promise<Scalar> {
    return this.subject.api.scalar(this.subject.address, { matrix: this.matrix, row, col }, signal);
  }

  /** Those of the pages that are at hand. */
  pagesAt(boxes: readonly Box[]): Page[] {
    return boxes.flatMap((cells) => this.pages.values.value.get(pageId(cells)) ?? []);
  }
}
