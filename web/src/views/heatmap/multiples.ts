// Small multiples: the matrices of a stack, or a convolution's kernels, side by side on one range.
import { computed, effect } from '@preact/signals';
import type { Cell } from '../../api/types';
import { clamp } from '../../ui/clamp';
import type { Choice } from './color/choice';
import { Ranges } from './color/ranges';
import { type Block, blockNumber, blockOf, CELL_LEVELS, keyAt, type Patch, patchId, sameLevels } from './data/patch';
import { MatrixSource } from './data/source';
import { Store } from './data/store';
import type { Subject } from './data/subject';
import type { Key } from './drawing/scene';
import { area } from './geometry/box';
import { type Gallery, PAGE, type Panel, type PanelKey } from './geometry/gallery';
import { multiplesParam } from './settings';

function idOf({ matrix, key }: PanelKey): string {
  return `${matrix}/${patchId(key)}`;
}

/** One page of a gallery's panels, with their patches as far as they have arrived. */
export class Multiples {
  readonly pages: number;

  constructor(
    readonly gallery: Gallery,
    private readonly subject: Subject,
    private readonly choice: Choice,
    private readonly failed: (error: unknown) => void,
  ) {
    this.pages = Math.ceil(gallery.count / PAGE);
  }

  /** The URL counts pages from 1. */
  readonly page = computed(() => clamp(Math.floor(Number(multiplesParam.value) - 1) || 0, 0, this.pages - 1));

  readonly panels = computed(() => {
    const first = this.page.value * PAGE;
    return Array.from({ length: Math.min(PAGE, this.gallery.count - first) }, (_, k) => this.gallery.panel(first + k));
  });

  private readonly loading = computed(() => {
    const { derived, counted, relativeTo } = this.choice;
    const instead = { derived: derived.value, within: counted.value, relativeTo: relativeTo.value };
    const store = new Store<PanelKey, Patch>({
      id: idOf,
      load: ({ matrix, key }, signal) =>
        new MatrixSource(this.subject, matrix, this.failed, instead).loadPatch(key, signal),
      failed: this.failed,
      capacity: 0,
      lanes: 3,
    });
    return { store, keys: this.panels.value.flatMap(({ keys }) => keys), ranges: new Ranges() };
  });

  readonly busy = computed(() => this.loading.value.store.busy.value);

  readonly key = computed<Key | undefined>(() => {
    const { store, ranges } = this.loading.value;
    const patches = [...store.values.value.values()];
    const { levels } = this.gallery;
    const { near, far } = this.choice.shadings.value;
    const shading = sameLevels(levels, CELL_LEVELS) ? near : far;
    const coloring = ranges.coloringOf(shading, this.choice.wishes.value, levels, patches);
    return patches.length > 0 ? { shading, coloring, levels, label: this.choice.derived.value?.label } : undefined;
  });

  /** A panel's patches, once all have arrived. */
  patchesOf({ keys }: Panel): Patch[] | undefined {
    const patches = keys.flatMap((key) => this.loading.value.store.values.value.get(idOf(key)) ?? []);
    return patches.length === keys.length ? patches : undefined;
  }

  /** The block that is drawn at a cell, if it holds more than that. */
  blockAt(cell: Cell): Block | undefined {
    const id = idOf({ matrix: cell.matrix, key: keyAt(this.gallery.levels, cell) });
    const patch = this.loading.value.store.values.value.get(id);
    const block = patch && blockOf(patch, blockNumber(patch, cell));
    return block && area(block.cells) > 1 ? block : undefined;
  }

  /** Loads the page, until the function that it returns is called. */
  start(): () => void {
    return effect(() => {
      const { store, keys } = this.loading.value;
      store.want(this.choice.isReady.value ? keys : []);
      return () => store.want([]);
    });
  }

  retry(): void {
    this.loading.value.store.retry();
  }

  turnTo(page: number): void {
    multiplesParam.set(String(clamp(page, 0, this.pages - 1) + 1));
  }
}
