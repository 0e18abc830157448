import { batch, computed, effect, signal, untracked } from '@preact/signals';
import { api, problemOf, untilQuiet } from '../api/client';
import { evaluateRecipe, MorphApi } from '../api/morph';
import { isDraftRef } from '../api/reference';
import type { Model, MorphOutcome, MorphProblem, MorphState, Problem } from '../api/types';
import { pairRef } from '../compare/pair';
import { inspection } from '../context';
import type { Place } from '../context/place';
import { namesOf, parseRecipe, type Recipe } from './recipe';
import { UndoStack } from './undo';

/** A morph as the engine has it open. */
export interface Evaluated {
  model: Model;
  state: MorphState;
}

/** Holds the recipe while the model in the URL does not: after a box was moved, or while there is a mistake in it. */
const draftParam = inspection.viewParam('draft', 'model');

/** The longest that an edit waits for the views to show the one before it, in milliseconds. */
const longestWait = 800;

function recipeInUrl(): Recipe | undefined {
  try {
    return draftParam.value ? parseRecipe(draftParam.value) : undefined;
  } catch {
    return undefined;
  }
}

/** All of a recipe that the engine has a use for. */
function meaningOf(recipe: Recipe | undefined): string {
  return JSON.stringify({ ...recipe, layout: undefined });
}

/** The selected tensor is compared before the pair is shown, so that its verdict does not come and go. */
async function openPair(a: string, b: Model, signal: AbortSignal): Promise<Model> {
  const pair = await api.open(pairRef(a, b.ref), signal);
  const detail = inspection.detail.peek();
  if (detail?.tensor && inspection.values.peek() === 'ready') {
    // If this fails, the Inspector says why.
    await api
      .model(pair.id)
      .figures(detail.node.address, signal)
      .catch(() => {});
  }
  return pair;
}

/** Keeps the model on the stage in step with a recipe that is being edited. */
export class Draft {
  readonly recipe = signal<Recipe | undefined>(undefined);
  readonly selected = signal('');
  readonly history = new UndoStack<Recipe>();
  /** The last recipe that the engine could open. */
  readonly evaluated = signal<Evaluated | undefined>(undefined);
  /** Why it cannot open the present one. */
  readonly problem = signal<MorphProblem | undefined>(undefined);
  /** Why the recipe of the morph on the stage cannot be read. */
  readonly loadProblem = signal<Problem | undefined>(undefined);
  readonly isLoading = signal(false);
  readonly isEvaluating = signal(false);
  /** One evaluation is taking long enough to be worth a sign. */
  readonly isSlow = signal(false);

  /** The recipe that Evaluated was made from, and the last that was sent. */
  private readonly accepted = signal<Recipe | undefined>(undefined);
  private sent: Recipe | undefined;
  private working: Promise<void> | undefined;
  /** Ends when the user goes to another model. */
  private visit = new AbortController();
  /** The id of the model whose recipe was last asked for. */
  private loadedFor: string | undefined;
  /** The reference of the morph that the history leads to, and those that it had on the way. */
  private historyOf: string | undefined;
  private readonly earlier = new Set<string>();

  readonly isSaved = computed(() => {
    return Boolean(this.evaluated.value?.state.saved) && this.recipe.value === this.accepted.value;
  });

  /** Follows the user from model to model, for as long as the page lives. */
  follow(): void {
    inspection.updated = (place) => this.updated(place);
    effect(() => {
      const model = inspection.model.value;
      void inspection.place.value;
      untracked(() => (this.isShownBy(model) ? this.writeUrl() : this.load(model)));
    });
    for (const type of ['pointerdown', 'focusin']) {
      addEventListener(type, () => this.history.endRun(), { capture: true });
    }
  }

  /** A morph stays the one that is edited when it becomes B of a comparison, or ceases to be. */
  private isShownBy(model: Model | undefined): boolean {
    const morph = this.evaluated.peek()?.model;
    return morph ? model?.id === morph.id || model?.sides?.[1]?.ref === morph.ref : model?.id === this.loadedFor;
  }

  /** An earlier state of the morph stands for the latest. */
  private updated(place: Place): Place {
    const outdated = [...this.earlier].find((ref) => place.model === ref || place.model.endsWith(pairRef('', ref)));
    if (outdated === undefined || this.historyOf === undefined) {
      return place;
    }
    const model = place.model.slice(0, -outdated.length) + this.historyOf;
    return { ...place, model, params: { ...place.params, draft: '' } };
  }

  edit(label: string, before: Recipe, after: Recipe, coalesce = false): void {
    if (JSON.stringify(after) !== JSON.stringify(this.recipe.peek())) {
      if (!this.recipe.peek()) {
        this.forget();
      }
      this.history.record(label, before, coalesce);
      this.replace(after);
    }
  }

  /** Moves through the history. */
  step(way: 'undo' | 'redo'): void {
    const present = this.recipe.peek();
    if (present) {
      this.replace(this.history[way](present));
    }
  }

  /** The morph with every edit in it, the places of the boxes included. It is absent while there is a problem. */
  async settled(): Promise<Evaluated | undefined> {
    await this.working;
    if (this.recipe.peek() !== this.accepted.peek()) {
      this.sent = undefined;
      await this.evaluate();
    }
    return this.problem.peek() ? undefined : this.evaluated.peek();
  }

  /** Shows what saving has made of a recipe. If that has been edited meanwhile, the edits stay, and stay unsaved. */
  async adopt(next: Evaluated, saved: Recipe | undefined): Promise<void> {
    const { signal } = this.visit;
    await this.working;
    if (this.recipe.peek() === saved) {
      const recipe = parseRecipe(next.state.recipe);
      this.sent = recipe;
      this.recipe.value = recipe;
      await this.show(next, recipe, signal);
    }
  }

  /** Reads the recipe of a morph, or of the one that is B of a comparison. */
  async load(shown: Model | undefined): Promise<void> {
    this.visit.abort();
    this.visit = new AbortController();
    const { signal } = this.visit;
    const b = shown?.sides?.[1]?.ref ?? '';
    const mayBeMorph = Boolean(shown?.morph) || isDraftRef(b) || b === this.historyOf || /\.(json|ya?ml)$/.test(b);
    this.loadedFor = shown?.id;
    this.sent = undefined;
    this.working = undefined;
    batch(() => {
      this.evaluated.value = undefined;
      this.accepted.value = undefined;
      this.recipe.value = undefined;
      this.loadProblem.value = undefined;
      this.problem.value = undefined;
      this.isEvaluating.value = false;
      this.isLoading.value = mayBeMorph;
    });
    try {
      const model = mayBeMorph && b ? await api.open(b, signal) : shown;
      const state = model?.morph ? await new MorphApi(model.id).state(signal) : undefined;
      signal.throwIfAborted();
      batch(() => this.arrive(model && state && { model, state }));
    } catch (error) {
      if (!signal.aborted) {
        this.loadProblem.value = problemOf(error);
        this.isLoading.value = false;
      }
    }
  }

  private arrive(evaluated: Evaluated | undefined): void {
    const own = evaluated && parseRecipe(evaluated.state.recipe);
    const recipe = recipeInUrl() ?? own;
    this.evaluated.value = evaluated;
    this.sent = own;
    this.accepted.value = own;
    this.isLoading.value = false;
    if (recipe) {
      if (!evaluated || evaluated.model.ref !== this.historyOf) {
        this.forget();
        this.selected.value = recipe.result;
      }
      this.historyOf = evaluated?.model.ref;
      this.replace(recipe);
    }
  }

  private forget(): void {
    this.history.clear();
    this.earlier.clear();
  }

  private replace(recipe: Recipe): void {
    batch(() => {
      this.recipe.value = recipe;
      if (this.selected.peek() && !namesOf(recipe).includes(this.selected.peek())) {
        this.selected.value = recipe.result;
      }
      this.writeUrl();
    });
    void this.evaluate();
  }

  private writeUrl(): void {
    const recipe = this.recipe.peek();
    if (recipe) {
      draftParam.set(recipe === this.accepted.peek() ? undefined : JSON.stringify(recipe));
    }
  }

  private get isBehind(): boolean {
    return meaningOf(this.recipe.peek()) !== meaningOf(this.sent);
  }

  private evaluate(): Promise<void> | undefined {
    if (this.isBehind) {
      this.working ??= this.catchUp(this.visit.signal);
    }
    return this.working;
  }

  /** Keeps one request out at a time, always for the latest recipe. */
  private async catchUp(signal: AbortSignal): Promise<void> {
    this.isEvaluating.value = true;
    // Edits that are made together are sent together.
    await Promise.resolve();
    while (!signal.aborted && this.isBehind) {
      const patience = setTimeout(() => {
        this.isSlow.value = true;
      }, longestWait);
      await this.send(signal).catch((error) => {
        if (!signal.aborted) {
          this.problem.value = { node: '', problem: problemOf(error) };
        }
      });
      clearTimeout(patience);
      this.isSlow.value = false;
      // A drag would otherwise replace each model before anything of it has been drawn.
      await untilQuiet(longestWait);
    }
    if (!signal.aborted) {
      this.working = undefined;
      this.isEvaluating.value = false;
    }
  }

  private async send(signal: AbortSignal): Promise<void> {
    const recipe = this.recipe.peek();
    const last = this.evaluated.peek();
    this.sent = recipe;
    const edit = { recipe: JSON.stringify(recipe), file: last?.state.file ?? '', replaces: last?.model.id ?? '' };
    const { model, state, problem }: MorphOutcome = await evaluateRecipe(edit, signal);
    signal.throwIfAborted();
    if (model && state) {
      await this.show({ model, state }, recipe, signal);
    } else {
      this.problem.value = problem;
    }
  }

  /** A morph that is being compared with something stays so. */
  private async show(next: Evaluated, recipe: Recipe | undefined, signal: AbortSignal): Promise<void> {
    const before = inspection.model.peek();
    const isFirst = !this.evaluated.peek();
    const a = isFirst ? undefined : before?.sides?.[0]?.ref;
    const shown = a ? await openPair(a, next.model, signal) : next.model;
    await inspection.succeed(shown, {
      signal,
      isNewPlace: isFirst,
      alongside: () => {
        this.historyOf = next.model.ref;
        this.earlier.add(this.evaluated.peek()?.model.ref ?? next.model.ref);
        this.evaluated.value = next;
        this.accepted.value = recipe;
        this.problem.value = undefined;
        this.writeUrl();
      },
    });
    if (a && before && before.id !== shown.id) {
      await api.model(before.id).close();
    }
  }
}
