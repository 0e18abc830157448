import { batch, computed } from '@preact/signals';
import { problemOf } from '../api/client';
import { SetApi } from '../api/set';
import type { SetEdit } from '../api/types';
import type { InspectionContext } from './inspection';
import type { ViewParam } from './params';
import { expressionOf } from './spot';

export type Change = SetEdit['change'];
/** Sets or filters. A function is called in the edit's turn, and so sees what earlier edits have left. */
type Operands = string | readonly string[] | (() => string);

/** Edits the sets of nodes in the URL: those that are selected, hidden and isolated. The engine does the algebra. */
export class Sets {
  readonly hidden: ViewParam;
  readonly isolated: ViewParam;
  /** Edits wait for each other, since each begins from what the last has left. */
  private queue: Promise<void> = Promise.resolve();

  /** All that is selected. The whole model stands for no selection, and an expression is in no set. */
  readonly selected = computed(() => this.context.many.value ?? this.active.value);

  private readonly active = computed(() => {
    const node = this.context.detail.value?.node;
    return node && node.kind !== 'model' && expressionOf(node.address) === undefined ? node.address : undefined;
  });

  constructor(private readonly context: InspectionContext) {
    this.hidden = context.viewParam('hidden', 'model');
    this.isolated = context.viewParam('isolated', 'model');
  }

  /** Changes the selection by sets or filters. The wanted node becomes the active one if it ends up selected. */
  select(change: Change, operands: Operands, wanted?: string): Promise<void> {
    return this.inTurn(async (routes, signal) => {
      const active = [wanted, this.active.peek()].filter((address) => address !== undefined);
      const texts = [typeof operands === 'function' ? operands() : operands].flat();
      const edit = { set: this.selected.peek() ?? '', change, operands: texts, active };
      const edited = await routes.edit(edit, signal);
      signal.throwIfAborted();
      await (edited.nodes > 1
        ? this.context.selectSet(edited.set, edited.active)
        : this.context.selectSet('', edited.set));
    });
  }

  /** Toggles a node and keeps the active one, so that a list of what a group holds stays on the screen. */
  toggleInPlace(address: string): Promise<void> {
    return this.inTurn(async (routes, signal) => {
      const edit: SetEdit = { set: this.context.many.peek() ?? '', change: 'toggle', operands: [address], active: [] };
      const { set } = await routes.edit(edit, signal);
      signal.throwIfAborted();
      await this.context.selectSet(set, this.context.place.peek().node);
    });
  }

  hideSelected(): Promise<void> {
    return this.inTurn(async (routes, signal) => {
      const operands = [this.selected.peek() ?? ''];
      const { set } = await routes.edit({ set: this.hidden.value ?? '', change: 'add', operands, active: [] }, signal);
      this.hidden.set(set);
    });
  }

  /** Shows the selection alone, or everything again. */
  toggleIsolation(): Promise<void> {
    return this.inTurn(async () => this.isolated.set(this.isolated.value ? undefined : this.selected.peek()));
  }

  /** Shows a node again, whether it was hidden or left out of an isolation. */
  unhide(address: string): Promise<void> {
    return this.inTurn(async (routes, signal) => {
      const edit = async ({ value: set }: ViewParam, change: Change) =>
        set && (await routes.edit({ set, change, operands: [address], active: [] }, signal)).set;
      const [hidden, isolated] = await Promise.all([edit(this.hidden, 'remove'), edit(this.isolated, 'add')]);
      batch(() => {
        this.hidden.set(hidden);
        this.isolated.set(isolated === '/' ? undefined : isolated);
      });
    });
  }

  private inTurn(work: (routes: SetApi, signal: AbortSignal) => Promise<void>): Promise<void> {
    this.queue = this.queue.then(async () => {
      const model = this.context.model.peek();
      const signal = this.context.untilNextMove();
      try {
        await (model && work(new SetApi(model.id), signal));
      } catch (error) {
        if (!signal.aborted) {
          this.context.problem.value = problemOf(error);
        }
      }
    });
    return this.queue;
  }
}
