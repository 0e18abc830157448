import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { successions } from '../api/answer';
import { api, problemOf } from '../api/client';
import type { Detail, Model, Problem, Spot } from '../api/types';
import type { Engine } from './engine';
import { holds, type Landing, type Move, type Shown, type Succession, settled } from './move';
import { paced } from './paced';
import { ParamScopes, type ViewParam } from './params';
import { formatPlace, type Place, startPage } from './place';
import type { OpenProject } from './project';
import { isProjectFile } from './spot';
import type { Trail } from './trail';

// Each revision has the engine add up, check and lay out the whole model again, which would leave it no time to index.
// So one is followed by a rest of so many milliseconds for each tensor.
const restPerTensor = 0.01;

/** Moves from place to place: it opens the model, resolves the node and keeps the URL in step. */
export abstract class Navigator {
  private readonly shown = signal<Shown>({ place: startPage });
  private readonly scopes = new ParamScopes();
  private moving = new AbortController();
  private readonly refreshes = { asked: 0, shown: 0 };

  /** The reference of the model that is being opened. */
  readonly opening = signal<string | undefined>(undefined);
  /** Why the last move failed. */
  readonly problem = signal<Problem | undefined>(undefined);
  /** What a search that led nowhere has to say. Unlike a problem, it is no failure. */
  readonly remark = signal<Problem | undefined>(undefined);

  /** Gives an entry of the history as it is now. Whoever edits a model sets it, so that Back undoes no edit. */
  updated = (place: Place): Place => place;

  readonly model = computed(() => this.shown.value.model);
  /** Stays the same while a model gives way to its successors. State that should outlast an edit is keyed by it. */
  readonly line = computed(() => this.shown.value.line);
  /** The selected node's detail. It may be loaded anew, so tell nodes apart by model id and address. */
  readonly detail = computed(() => this.shown.value.detail);
  protected readonly address = computed(() => this.detail.value?.node.address);
  /** All that the URL holds. */
  readonly place = computed(() => this.shown.value.place);

  /** How far the model is indexed. */
  readonly status = computed(() => this.engine.status.value?.models.find(({ id }) => id === this.model.value?.id));
  /** Changes whenever the health or the figures of any node may have, but for a large model only now and then. */
  readonly revision = paced(
    computed(() => {
      const status = this.status.value;
      const value =
        status && JSON.stringify([status.health, status.pluginPasses, this.engine.status.value?.tasks.length]);
      return { value, series: status?.id, rest: restPerTensor * (status?.tensors ?? 0) };
    }),
  );

  constructor(
    protected readonly engine: Engine,
    private readonly trail: Trail,
    protected readonly project: OpenProject,
  ) {}

  /** Follows each move, before anything is drawn. */
  protected abstract land(landing: Landing): void;

  /** Shows the place in the URL, now and whenever the browser moves. */
  followUrl(): void {
    this.trail.follow((place, passing) =>
      isProjectFile(place.model)
        ? this.openProject(place.model, true)
        : this.move(this.updated(place), { passing, arrived: true }),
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

  /** Opens another model at a node, or at its top if it has no such node. The view stays, unless settings are given. */
  openAt(
    ref: string,
    node: string,
    params: Place['params'] = { view: this.place.peek().params.view ?? '' },
  ): Promise<void> {
    return this.move({ model: ref, node, params }, { orTop: true });
  }

  /** Goes to a place with all of its settings, or to its model's top if that lacks the node. */
  openAtWhole(place: Place): Promise<void> {
    return this.move(place, { orTop: true, whole: true });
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

  private paramsKeptAt({ model, node }: Place): Place['params'] {
    const now = this.place.peek();
    return model === now.model ? this.scopes.takenAlong(now.params, node === this.address.peek()) : {};
  }

  /** Reads the shown model's files again, and stays at the same place in it. */
  reopen(): Promise<void> {
    return this.move(this.shown.peek().place, { arrived: true, afresh: true });
  }

  /** Shows an edited model at the very place of the present one, or at its top if it lacks the node. */
  async succeed(model: Model, { signal, isNewPlace, alongside }: Succession): Promise<void> {
    let address: string | undefined;
    let detail: Detail;
    // The user may select something else meanwhile.
    do {
      address = this.address.peek();
      detail = await this.resolve(model, address ?? model.root.address, { orTop: true }, signal);
      signal.throwIfAborted();
    } while (address !== this.address.peek());

    const before = this.shown.peek();
    const stays = detail.node.address === address;
    const { node, cell, params } = before.place;
    const place: Place = stays
      ? { model: model.ref, node, cell: cell && holds(detail, cell) ? cell : undefined, params }
      : { model: model.ref, node: '', params: this.paramsKeptAt({ ...before.place, node: '' }) };
    if (isNewPlace) {
      this.trail.advance(place, false);
    } else {
      this.trail.amend(place);
    }
    batch(() => {
      this.shown.value = { place, model, detail, line: isNewPlace ? model.id : before.line };
      successions.value++;
      alongside();
      this.land({ sameNode: stays, isChoice: false });
    });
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
      this.scopes.scopeToModel(key);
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
          // An effect of this change may set another parameter, which must reach the URL last.
          batch(() => {
            this.shown.value = { ...shown, place };
            this.trail.amend(place);
          });
        }
      },
    };
  }

  private beginMove(): AbortSignal {
    this.moving.abort();
    this.moving = new AbortController();
    this.problem.value = undefined;
    this.remark.value = undefined;
    this.opening.value = undefined;
    return this.moving.signal;
  }

  protected async move(place: Place, move: Move): Promise<void> {
    const signal = this.beginMove();
    const from = this.shown.peek();
    let { model, detail } = from;
    const revision = this.revision.peek();
    try {
      if (place.model !== model?.ref || move.afresh) {
        detail = undefined;
        model = undefined;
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
      const successor = model === from.model && from.line === this.line.peek() ? this.model.peek() : model;
      if (successor && successor !== model) {
        return await this.move({ ...place, model: successor.ref }, move);
      }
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
      if (!(move.arrived || move.orTop) || signal.aborted) {
        throw error;
      }
      this.problem.value = move.orTop ? undefined : problemOf(error);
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
    const keepsParams = move.arrived || move.whole || sameNode;
    const params = keepsParams ? { ...next.place.params } : this.scopes.outlivingNode(next.place.params);
    const { place, detail } = settled(next, params);

    const passing = move.passing ?? false;
    if (move.arrived || formatPlace(place) === formatPlace(before.place)) {
      this.trail.amend(place, passing);
    } else {
      this.trail.advance(place, passing);
    }
    batch(() => {
      this.shown.value = { place, model, detail, line: model === before.model ? before.line : model?.id };
      this.opening.value = undefined;
      untracked(() => this.land({ sameNode, isChoice: !passing && !place.params.selected && !move.gathering }));
    });
  }
}
