import { computed } from '@preact/signals';
import type { Scalar } from '../../../api/types';
import type { Brush } from '../../../context/brush';
import type { Derived } from '../color/mode';
import type { Page } from '../drawing/printing';
import { Composer } from '../drawing/scene';
import type { Box, Place } from '../geometry/box';
import { decodePatch, type Patch, type PatchKey, patchId } from './patch';
import { relativePatch } from './relative';
import { Store } from './store';
import type { Subject } from './subject';

/** A stored value, and the one that is shown in its place, if any is. */
export interface Readings extends Scalar {
  shown?: { label: string; text: string };
}

/** What a source gives instead of the subject's values. */
export interface Instead {
  derived?: Derived;
  /** The shares in this range. */
  within?: Brush;
  /** The values of one side of a change, by its address. */
  side?: string;
  /** The values in units of the tensor at this address. */
  relativeTo?: string;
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
  readonly atHand = computed(() => [...this.patches.values.value.values()]);
  /** Whether coarse patches come from the index, without a read of the values. */
  readonly isIndexed: boolean;
  private readonly address: string;

  constructor(
    private readonly subject: Subject,
    readonly matrix: number,
    failed: (error: unknown) => void,
    private readonly instead: Instead = {},
  ) {
    const { derived, within, side } = instead;
    this.address = derived?.detail.node.address ?? side ?? subject.address;
    this.isIndexed = !derived && !within?.low && !within?.high;
    this.composer = new Composer(subject.tensor.indexLevel);
    // A browser makes six requests at a time, and the pointer and the other panels need some of them.
    const lanes = within || side || instead.relativeTo ? 2 : 3;
    const loadAhead = (key: PatchKey, signal: AbortSignal) => this.loadPatch(key, signal, true);
    this.patches = new Store({ id: patchId, load: this.loadPatch, loadAhead, failed, capacity: MOST_PATCHES, lanes });
    this.pages = new Store({ id: pageId, load: this.loadPage, failed, capacity: MOST_PAGES, lanes: 2 });
  }

  readonly loadPatch = async (key: PatchKey, signal: AbortSignal, ahead = false): Promise<Patch> => {
    const { api, tensor } = this.subject;
    const { within, relativeTo } = this.instead;
    const query = { matrix: this.matrix, ...key, ...(ahead && { ahead }) };
    const bytes = within
      ? api.shares(this.address, { ...query, ...within }, signal)
      : api.patch(this.address, query, signal);
    const patch = decodePatch(key, tensor.layout, await bytes);
    if (!relativeTo) {
      return patch;
    }
    return relativePatch(patch, decodePatch(key, tensor.layout, await api.patch(relativeTo, query, signal)));
  };

  private readonly loadPage = async (cells: Box, signal: AbortSignal): Promise<Page> => {
    const { top, left, bottom, right } = cells;
    const box = { matrix: this.matrix, row: top, col: left, rows: bottom - top, cols: right - left };
    const { texts } = await this.subject.api.texts(this.address, box, signal);
    return { cells, texts };
  };

  async loadScalar({ row, col }: Place, signal: AbortSignal): Promise<Readings> {
    const { api, address } = this.subject;
    const { derived } = this.instead;
    const cell = { matrix: this.matrix, row, col };
    const [stored, shown] = await Promise.all([
      api.scalar(address, cell, signal),
      derived && api.scalar(this.address, cell, signal),
    ]);
    return derived && shown ? { ...stored, shown: { label: derived.label, text: shown.text } } : stored;
  }

  /** Those of the pages that are at hand. */
  pagesAt(boxes: readonly Box[]): Page[] {
    return boxes.flatMap((cells) => this.pages.values.value.get(pageId(cells)) ?? []);
  }

  /** Gives up all that is being loaded. */
  rest(): void {
    this.patches.want([]);
    this.pages.want([]);
  }

  retry(): void {
    this.patches.retry();
    this.pages.retry();
  }
}
