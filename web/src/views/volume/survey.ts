// The blocks that have arrived of a form.
import { untracked } from '@preact/signals';
import { fetchLattices } from '../../api/lattice';
import type { Host } from '../../space/scene';
import { decodePatch, type Patch } from '../heatmap/data/patch';
import { Store } from '../heatmap/data/store';
import type { Form } from './forms/form';
import type { Plot } from './plan';
import type { Lattice } from './window';

export interface Source {
  model: string;
  address: string;
}

interface Wish {
  form: Form;
  plots: Plot[];
}

export interface Survey extends Wish {
  /** One row, in which the blocks of the plots follow each other. */
  patch: Patch;
  /** The sides of a whole block. */
  block: number[];
}

const KEPT = 6;

export async function loadBlocks(source: Source, form: Form, lattices: Lattice[], signal: AbortSignal): Promise<Patch> {
  const bytes = await fetchLattices(source.model, source.address, { shape: form.shape, lattices }, signal);
  return decodePatch({ rowLevel: 0, colLevel: 0, y: 0, x: 0 }, { rows: 1, cols: 1 }, bytes);
}

function idOf({ form, plots }: Wish): string {
  return `${form.key} ${JSON.stringify(plots.map(({ lattice }) => lattice))}`;
}

/** Loads one survey at a time, and keeps the last in the picture until the next has come. */
export class Surveyor {
  private readonly store = new Store<Wish, Survey>({
    id: idOf,
    load: (wish, signal) => this.load(wish, signal),
    // The stage shows the failure.
    failed: () => {},
    capacity: KEPT,
    lanes: 1,
  });
  private last: Survey | undefined;

  constructor(
    private readonly source: Source,
    private readonly host: Host,
  ) {}

  /** Reading it subscribes to what arrives. */
  best(form: Form, plots: Plot[]): Survey | undefined {
    const wishes = plots.length > 0 ? [{ form, plots }] : [];
    untracked(() => this.store.want(wishes));
    const [exact] = wishes.map((wish) => this.store.values.value.get(idOf(wish)));
    this.last = exact ?? (wishes.length > 0 && this.last?.form.key === form.key ? this.last : undefined);
    return this.last;
  }

  retry(): void {
    this.store.retry();
  }

  close(): void {
    this.store.want([]);
  }

  private async load({ form, plots }: Wish, signal: AbortSignal): Promise<Survey> {
    const lattices = plots.map(({ lattice }) => lattice);
    const patch = await this.host.track(loadBlocks(this.source, form, lattices, signal));
    const block = (lattices[0] ?? []).map(({ length, step }) => Math.min(length, step));
    // The automatic range allows for how many values a block has, and reads that from the levels.
    const rowLevel = block.reduce((sum, side) => sum + Math.log2(side), 0);
    return { form, plots, block, patch: { ...patch, rowLevel } };
  }
}
