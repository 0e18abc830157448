import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { api, problemOf } from '../api/client';
import { type Cell, type Detail, type Model, type Pin, type Problem, SampleBytes, type Spot } from '../api/types';
import { type Brush, formatBrush, parseBrush } from './brush';
import { Downloads } from './downloads';
import type { Engine } from './engine';
import { Sampling, TokenDownloads } from './extras';
import { formatPlace, type Place, startPage } from './place';
import type { OpenProject } from './project';
import { formatRegion, parseRegion, type Region } from './region';
import { expressionOf, isProjectFile, spotOf } from './spot';
import type { Trail } from './trail';

export type Selection =
  | { kind: 'nothing' }
  | { kind: 'node'; address: string }
  | { kind: 'region'; address: string; region: Region }
  | { kind: 'cell'; address: string; cell: Cell };

/** Whether the values under the selected node can be read. Pending ones wait for an analysis that the user must start. */
export type Values = 'none' | 'ready' | 'remote' | 'fetching' | 'pending' | 'unreadable';

/** What the pointer is over, for the status bar. Value is absent until it is known. */
export interface Cursor {
  address: string;
  value?: string;
}

export interface SelectOptions {
  /** The user is only moving past, as with the arrow keys: nothing is fetched, and Back skips the steps between. */
  passing?: boolean;
}

/** A view's own piece of the URL. Reading it subscribes to it, and Back and Forward change it. */
export interface ViewParam {
  readonly value: string | undefined;
  set(value: string | undefined): void;
}

/** A pin whose model is open and has its node. */
export interface Pinned {
  pin: Pin;
  /** The id of the open model, and the node's address in it. */
  model: string;
  address: string;
}

/** A place as the engine resolved it. It changes in one step, so views never see a selection without its detail. */
interface Shown {
  place: Place;
  model?: Model;
  detail?: Detail;
}

/** A move is made by the user in the page, or is the browser's arrival at an entry of its history. */
interface Move extends SelectOptions {
  arrived?: boolean;
  /** The model is opened again even if it is the one shown. */
  afresh?: boolean;
  /** The place brings all of its settings along, as a bookmark does. */
  whole?: boolean;
}

function holds(detail: Detail, cell: Cell): boolean {
  const layout = detail.tensor?.layout;
  return layout !== undefined && cell.matrix < layout.matrices && cell.row < layout.rows && cell.col < layout.cols;
}

/** What is being inspected. Panels and views only project it. */
export class InspectionContext {
  private readonly shown = signal<Shown>({ place: startPage });
  private readonly lastingParams = new Set<string>();
  private moving = new AbortController();
  private readonly refreshes = { asked: 0, shown: 0 };
  private readonly sampling = new Sampling();

  readonly downloads = new Downloads();
  readonly tokenDownloads = new TokenDownloads();
  readonly cursor = signal<Cursor | undefined>(undefined);
  /** The reference of the model that is being opened. */
  readonly opening = signal<string | undefined>(undefined);
  /** Why the last move failed. */
  readonly problem = signal<Problem | undefined>(undefined);

  readonly model = computed(() => this.shown.value.model);
  /** The selected node's detail. It may be loaded anew, so tell nodes apart by model id and address. */
  readonly detail = computed(() => this.shown.value.detail);
  private readonly address = computed(() => this.detail.value?.node.address);
  private readonly cell = computed(() => this.shown.value.place.cell);

  /** The TQL that narrows the Outliner and every view. It is absent while there is none. */
  readonly filter = this.viewParam('filter', 'model');

  private readonly regionParam = this.viewParam('region');
  private readonly layout = computed(() => this.detail.value?.tensor?.layout);
  private readonly brushParam = this.viewParam('brush');
  /** The range of the selected tensor's values that is lit. */
  readonly brush = computed(() => parseBrush(this.brushParam.value));

  /** All that the URL holds. */
  readonly place = computed(() => this.shown.value.place);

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

  /** How far the model is indexed. */
  readonly status = computed(() => this.engine.status.value?.models.find(({ id }) => id === this.model.value?.id));
  /** Changes whenever the health or the figures of any node may have. */
  readonly revision = computed(() => {
    const health = this.status.value?.health;
    return health && JSON.stringify([health, this.engine.status.value?.tasks.length]);
  });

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

  /** The download of the selected node, under way or failed. */
  readonly download = computed(() => {
    const { model, detail } = this.shown.value;
    return model && detail && this.downloads.of(model, detail.node);
  });

  readonly values = computed<Values>(() => {
    const detail = this.detail.value;
    if (!detail) {
      return 'none';
    }
    if (detail.tensor?.problem) {
      return 'unreadable';
    }
    if (this.download.value && !this.download.value.problem) {
      return 'fetching';
    }
    if (detail.remoteBytes > 0) {
      return 'remote';
    }
    return detail.pending?.costly ? 'pending' : 'ready';
  });

  /** Whether the selected tensor is remote, and so large that a sample of it is less than the whole. */
  readonly canSample = computed(() => {
    const detail = this.detail.value;
    const isStored = detail?.tensor !== undefined && expressionOf(detail.node.address) === undefined;
    return isStored && this.values.value === 'remote' && detail.remoteBytes > SampleBytes;
  });

  /** The sample that stands in for the selected tensor's values while they are remote, if one was asked for. */
  readonly sample = computed(() => {
    const { model, detail } = this.shown.value;
    return model && detail?.remoteBytes ? this.sampling.of(model, detail.node.address) : undefined;
  });

  constructor(
    private readonly engine: Engine,
    private readonly trail: Trail,
    private readonly project: OpenProject,
  ) {}

  /** Shows the place in the URL, now and whenever the browser moves. */
  followUrl(): void {
    this.trail.follow((place, passing) =>
      isProjectFile(place.model) ? this.openProject(place.model, true) : this.move(place, { passing, arrived: true }),
    );
    effect(() => {
      if (this.revision.value) {
        untracked(() => this.refresh());
      }
    });
  }

  /** Opens a model or a project, or with an empty reference shows the start page. */
  open(ref: string): Promise<void> {
    return isProjectFile(ref) ? this.openProject(ref) : this.move({ ...startPage, model: ref }, {});
  }

  /** Picks up a project where it was left, and downloads nothing. An empty path is the untitled one. */
  async openProject(path: string, arrived = false): Promise<void> {
    const signal = this.beginMove();
    this.opening.value = path || undefined;
    try {
      const { place, problem } = await this.project.open(path, signal);
      signal.throwIfAborted();
      await this.move(place, { arrived, passing: true, afresh: true, whole: true });
      this.problem.value ??= problem;
    } catch (error) {
      if (!signal.aborted) {
        this.fail(problemOf(error), { arrived });
      }
    }
  }

  /** Goes to a spot of the project. A whole one replaces the settings of the views, the filter included. */
  async visit(spot: Spot, whole = false): Promise<void> {
    const signal = this.beginMove();
    try {
      const found = await this.project.placeOf(spot, signal);
      signal.throwIfAborted();
      await this.move(whole ? found : { ...found, params: { ...this.paramsKeptAt(found), ...found.params } }, {
        whole: true,
      });
    } catch (error) {
      if (!signal.aborted) {
        this.fail(problemOf(error), {});
      }
    }
  }

  /** The settings that a move to a place takes along. The selected region is never one of them. */
  private paramsKeptAt({ model, node }: Place): Place['params'] {
    const now = this.place.peek();
    const sameNode = node === this.address.peek();
    const isKept = (key: string) =>
      model === now.model && key !== 'region' && (sameNode || this.lastingParams.has(key));
    return Object.fromEntries(Object.entries(now.params).filter(([key]) => isKept(key)));
  }

  /** Pins the selected node, or unpins it. */
  async togglePin(): Promise<void> {
    const { model, detail } = this.shown.peek();
    const pinned = this.selectedPin.peek();
    if (pinned) {
      await this.project.edit({ pins: [pinned.pin] }, {});
    } else if (model && detail) {
      await this.project.edit({}, { pins: [{ id: '', on: spotOf(detail) }] }, model.id);
    }
  }

  /** Reads the shown model's files again, and stays at the same place in it. */
  reopen(): Promise<void> {
    return this.move(this.shown.peek().place, { arrived: true, afresh: true });
  }

  /** Closes a model. If it is the one shown, another open model or the start page takes its place. */
  async close(id: string): Promise<void> {
    this.downloads.cancelAllOf(id);
    if (id === this.model.peek()?.id) {
      await this.open(this.engine.status.peek()?.models.findLast((other) => other.id !== id)?.ref ?? '');
    }
    try {
      await api.model(id).close();
    } catch (error) {
      this.problem.value = problemOf(error);
    }
  }

  /** Gives up on the model that is being opened. */
  cancelOpening(): void {
    this.moving.abort();
    this.moving = new AbortController();
    this.opening.value = undefined;
    this.trail.amend(this.shown.value.place);
  }

  /** Aborts when the user next moves, so that a command that waits for the engine does not undo a later choice. */
  untilNextMove(): AbortSignal {
    return this.moving.signal;
  }

  /** Selects a node by address, path or stored name. One that ends in coordinates selects a cell. */
  select(node: string, options: SelectOptions = {}): Promise<void> {
    return this.move({ ...this.placeWith(undefined), node }, options);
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

  /** The present place with no cell selected, and only this region. */
  private placeWith(region: Region | undefined): Place {
    const { place } = this.shown.peek();
    return { ...place, cell: undefined, params: { ...place.params, region: region ? formatRegion(region) : '' } };
  }

  /** Downloads what is remote under the selected node. */
  async fetchSelected(): Promise<void> {
    const { model, detail } = this.shown.peek();
    if (model && detail) {
      this.fetchTokensOnce();
      await this.downloads.run(model, detail.node, () => this.refresh());
    }
  }

  /** Downloads some rows of the selected tensor, for its figures. */
  sampleSelected(): void {
    const { model, detail } = this.shown.peek();
    if (model && detail) {
      this.sampling.take(model, detail.node.address, () => this.refresh());
    }
  }

  /** Downloads the vocabulary of the model's tokenizer. */
  async fetchTokens(): Promise<void> {
    const model = this.model.peek();
    if (model) {
      await this.tokenDownloads.run(model);
      await this.refresh();
    }
  }

  /** Tokens come with the first tensor that has any. After a failure, only the user tries again. */
  private fetchTokensOnce(): void {
    const { model, detail } = this.shown.peek();
    if (model && detail?.tensor?.remoteTokenBytes && !this.tokenDownloads.of(model)) {
      void this.fetchTokens();
    }
  }

  /** Loads the selected node's detail again, since fetching and indexing change it. */
  async refresh(): Promise<void> {
    const { model, detail } = this.shown.peek();
    if (!model || !detail) {
      return;
    }
    const turn = ++this.refreshes.asked;
    try {
      const fresh = await api.model(model.id).detail(detail.node.address);
      const now = this.shown.peek();
      if (turn > this.refreshes.shown && now.model === model && now.detail?.node.address === fresh.node.address) {
        this.refreshes.shown = turn;
        this.shown.value = { ...now, detail: fresh };
      }
    } catch {
      // The old detail stays, and the status poll reports a lost engine.
    }
  }

  /**
   * Declares a key of the URL for a view; call it once, at the top of a module. A value scoped to the node, such as
   * a camera, is dropped when another node is selected. One scoped to the model, such as a shading, stays.
   */
  viewParam(key: string, scope: 'node' | 'model' = 'node'): ViewParam {
    if (scope === 'model') {
      this.lastingParams.add(key);
    }
    const current = computed(() => this.shown.value.place.params[key] || undefined);
    return {
      get value() {
        return current.value;
      },
      set: (value) => {
        const shown = this.shown.peek();
        if (value !== current.peek()) {
          const place = { ...shown.place, params: { ...shown.place.params, [key]: value ?? '' } };
          this.shown.value = { ...shown, place };
          this.trail.amend(place);
        }
      },
    };
  }

  private beginMove(): AbortSignal {
    this.moving.abort();
    this.moving = new AbortController();
    this.problem.value = undefined;
    this.opening.value = undefined;
    return this.moving.signal;
  }

  private async move(place: Place, move: Move): Promise<void> {
    const signal = this.beginMove();
    let { model, detail } = this.shown.peek();
    const revision = this.revision.peek();
    try {
      if (place.model !== model?.ref || move.afresh) {
        model = detail = undefined;
      }
      if (place.model && !model) {
        this.opening.value = place.model;
        model = await api.open(place.model, signal);
      }
      const node = place.node || model?.root.address || '';
      if (model && node !== detail?.node.address) {
        detail = await this.resolve(model, node, move, signal);
      }
      signal.throwIfAborted();
      this.show({ place, model, detail }, move);
      if (revision !== this.revision.peek()) {
        void this.refresh();
      }
    } catch (error) {
      if (!signal.aborted) {
        this.fail(problemOf(error), move);
      }
    }
  }

  /** A link to a node that does not exist still opens its model. */
  private async resolve(model: Model, node: string, move: Move, signal: AbortSignal): Promise<Detail> {
    try {
      return await api.model(model.id).detail(node, signal);
    } catch (error) {
      if (!move.arrived || signal.aborted) {
        throw error;
      }
      this.problem.value = problemOf(error);
      return api.model(model.id).detail(model.root.address, signal);
    }
  }

  private fail(problem: Problem, move: Move): void {
    batch(() => {
      this.opening.value = undefined;
      this.problem.value = problem;
      if (move.arrived) {
        this.shown.value = { place: startPage };
      }
    });
  }

  private show(next: Shown, move: Move): void {
    const before = this.shown.peek();
    const { model } = next;
    const address = next.detail?.node.address;
    const sameNode = model === before.model && address === before.detail?.node.address;
    const cell = next.detail?.cell ?? next.place.cell;
    const detail = next.detail?.cell ? { ...next.detail, cell: undefined } : next.detail;
    const params = Object.entries(next.place.params);
    const keepsParams = move.arrived || move.whole || sameNode;
    const place: Place = {
      model: model?.ref ?? '',
      node: address === model?.root.address ? '' : (address ?? ''),
      cell: cell && detail && holds(detail, cell) ? cell : undefined,
      params: Object.fromEntries(params.filter(([key]) => keepsParams || this.lastingParams.has(key))),
    };

    const passing = move.passing ?? false;
    if (move.arrived || formatPlace(place) === formatPlace(before.place)) {
      this.trail.amend(place, passing);
    } else {
      this.trail.advance(place, passing);
    }
    batch(() => {
      this.shown.value = { place, model, detail };
      this.opening.value = undefined;
      if (!sameNode) {
        this.cursor.value = undefined;
        this.sampling.drop();
      }
      if (!passing && detail?.tensor) {
        untracked(() => this.fetchForClick(detail));
      }
    });
  }

  /** Choosing a tensor downloads it if it is small, and otherwise a sample of it. */
  private fetchForClick({ remoteBytes }: Detail): void {
    const values = this.values.value;
    // A sample may leave so little that it is under the limit, but its full read is still the user's to ask for.
    if (this.sample.value) {
      return;
    }
    if (values === 'ready') {
      this.fetchTokensOnce();
    } else if (values === 'remote' && remoteBytes <= (this.engine.start.value?.fetchLimit ?? 0)) {
      void this.fetchSelected();
    } else if (this.canSample.value) {
      this.sampleSelected();
    }
  }
}
