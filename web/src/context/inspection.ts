import { computed, signal } from '@preact/signals';
import { api, problemOf } from '../api/client';
import type { Cell, Pin } from '../api/types';
import { type Brush, formatBrush, parseBrush } from './brush';
import type { Cursor } from './cursor';
import type { Landing, SelectOptions } from './move';
import { Navigator } from './navigator';
import type { Place } from './place';
import { formatRegion, parseRegion, type Region } from './region';
import { RemoteValues } from './remote';
import { Sets } from './sets';
import { spotOf } from './spot';

export type Selection =
  | { kind: 'nothing' }
  | { kind: 'node'; address: string }
  | { kind: 'region'; address: string; region: Region }
  | { kind: 'cell'; address: string; cell: Cell };

/** Where in a tensor something lies. With neither, it is the whole. */
interface Within {
  cell?: Cell;
  region?: Region;
}

/** A pin whose model is open and has its node. */
export interface Pinned {
  pin: Pin;
  /** The id of the open model, and the node's address in it. */
  model: string;
  address: string;
}

/** What is being inspected. Panels and views only project it. */
export class InspectionContext extends Navigator {
  readonly remote = new RemoteValues(this, this.engine);
  readonly values = this.remote.values;
  readonly cursor = signal<Cursor | undefined>(undefined);

  /** The TQL that narrows the Outliner and every view. It is absent while there is none. */
  readonly filter = this.viewParam('filter', 'model');

  private readonly regionParam = this.viewParam('region');
  private readonly layout = computed(() => this.detail.value?.tensor?.layout);
  private readonly brushParam = this.viewParam('brush');
  /** The range of the selected tensor's values that is lit. */
  readonly brush = computed(() => parseBrush(this.brushParam.value));

  readonly sets = new Sets(this);
  /** The selected nodes as the text of a set, while they are more than the active node, whose detail is shown. */
  readonly many = computed(() => this.place.value.params.selected || undefined);

  /** The nodes that stay in the Inspector beside the selection. The project keeps them. */
  readonly pins = computed<Pinned[]>(() =>
    (this.project.content.value.pins ?? []).flatMap((pin) => {
      const model = this.project.linkOf(pin.on)?.open;
      const address = this.project.state.value?.addresses[`pins/${pin.id}`];
      return model && address ? [{ pin, model, address }] : [];
    }),
  );
  /** The pin of the selected node, if it has one. */
  readonly selectedPin = computed(() =>
    this.pins.value.find(({ model, address }) => model === this.model.value?.id && address === this.address.value),
  );

  private readonly cell = computed(() => this.place.value.cell);
  readonly selection = computed<Selection>(() => {
    const address = this.address.value;
    const cell = this.cell.value;
    if (address === undefined) {
      return { kind: 'nothing' };
    }
    if (cell) {
      return { kind: 'cell', address, cell };
    }
    const region = parseRegion(this.regionParam.value, this.layout.value);
    return region ? { kind: 'region', address, region } : { kind: 'node', address };
  });

  protected land(landing: Landing): void {
    if (!landing.sameNode) {
      this.cursor.value = undefined;
    }
    this.remote.follow(landing);
  }

  /** Pins the selected node, or unpins it. */
  async togglePin(): Promise<void> {
    const model = this.model.peek();
    const detail = this.detail.peek();
    const pinned = this.selectedPin.peek();
    if (pinned) {
      await this.project.edit({ pins: [pinned.pin] }, {});
    } else if (model && detail) {
      await this.project.edit({}, { pins: [{ id: '', on: spotOf(detail) }] }, model.id);
    }
  }

  /** Closes a model. If it is the one shown, another open model or the start page takes its place. */
  async close(id: string): Promise<void> {
    this.remote.downloads.cancelAllOf(id);
    if (id === this.model.peek()?.id) {
      await this.open(this.engine.status.peek()?.models.findLast((other) => other.id !== id)?.ref ?? '');
    }
    try {
      await api.model(id).close();
    } catch (error) {
      this.problem.value = problemOf(error);
    }
  }

  /** Selects a node by address, path or stored name. One that ends in coordinates selects a cell. */
  select(node: string, options: SelectOptions = {}): Promise<void> {
    return this.selectWithin(node, {}, options);
  }

  /** Selects a cell or a rectangle of any tensor, in one step. */
  selectWithin(node: string, { cell, region }: Within, options: SelectOptions = {}): Promise<void> {
    return this.move({ ...this.placeWith(region), node, cell }, options);
  }

  /** Selects several nodes by their addresses. The last is the active one. */
  selectMany(addresses: readonly string[]): Promise<void> {
    return this.sets.select('replace', addresses.join(';'), addresses.at(-1));
  }

  /** Makes a set the selection, and one node the active one. It downloads nothing. */
  selectSet(selected: string, node: string): Promise<void> {
    const place = this.placeWith(undefined);
    return this.move({ ...place, node, params: { ...place.params, selected } }, { gathering: true });
  }

  /** Selects a cell of the selected tensor, at once. */
  selectCell(cell: Cell, options: SelectOptions = {}): void {
    void this.move({ ...this.placeWith(undefined), cell }, options);
  }

  /** Selects a rectangle of the selected tensor, at once. */
  selectRegion(region: Region, options: SelectOptions = {}): void {
    void this.move(this.placeWith(region), options);
  }

  setBrush(brush: Brush | undefined): void {
    this.brushParam.set(brush && formatBrush(brush));
  }

  /** The present place with no cell and no set selected, and only this region. */
  private placeWith(region: Region | undefined): Place {
    const place = this.place.peek();
    const params = { ...place.params, region: region ? formatRegion(region) : '', selected: '' };
    return { ...place, cell: undefined, params };
  }
}
