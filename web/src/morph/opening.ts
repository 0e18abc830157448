// The ways to a new morph, and to another input of the present one.
import { ApiError, api } from '../api/client';
import { evaluateRecipe } from '../api/morph';
import type { MorphOutcome } from '../api/types';
import { engine, inspection } from '../context';
import { prompt } from '../widgets/Prompt';
import type { Remedy } from './cures';
import { askForModels, type Objection } from './ModelsDialog';
import { inputOf, type Recipe, withInput } from './recipe';
import { addInput, edit, recipe, selectedName } from './state';
import { recipeFrom, type Template } from './templates';

/** A new morph opens at the node that is selected, if it has that. */
function show(ref: string): Promise<void> {
  return inspection.openAt(ref, inspection.place.peek().node, {});
}

async function openTemplate(
  template: Template,
  refs: string[],
  remedies: Remedy[],
  signal: AbortSignal,
): Promise<Objection | undefined> {
  let made: Recipe | undefined;
  const evaluate = ({ model, state }: MorphOutcome) => {
    made = remedies.reduce((before, { apply }) => apply(before), recipeFrom(template, refs, state?.inputs));
    return evaluateRecipe({ recipe: JSON.stringify(made), file: '', replaces: model?.id ?? '' }, signal);
  };
  const first = await evaluate({});
  const { model, problem } = template.needsLayers && first.state ? await evaluate(first) : first;
  if (model) {
    await show(model.ref);
  }
  return problem && { problem: problem.problem, recipe: made };
}

/** Starts from the open model, or from A and B of the open pair. */
export function startTemplate(template: Template): void {
  const model = inspection.model.peek();
  const shown = model?.sides?.map(({ ref }) => ref) ?? (model ? [model.ref] : []);
  const given = shown.slice(-template.roles.length);
  askForModels({
    ...template,
    about: template.summary,
    action: 'Open the morph',
    given,
    near: model?.morph ? (Object.values(recipe.peek()?.inputs ?? {})[0]?.model ?? '') : (given[0] ?? ''),
    submit: (refs, remedies, signal) => openTemplate(template, refs, remedies, signal),
  });
}

async function openOutcome({ model, problem }: MorphOutcome): Promise<void> {
  if (problem) {
    throw new ApiError(400, problem.problem);
  }
  await show(model?.ref ?? '');
}

export function askForRecipeFile(): void {
  prompt({
    title: 'Open a recipe',
    about: 'A recipe.json or a mergekit YAML file, on the machine that runs tmorph.',
    label: 'Path',
    kind: 'path',
    action: 'Open',
    submit: async (path) => openOutcome({ model: await api.open(path) }),
  });
}

export function askForRecipeText(): void {
  prompt({
    title: 'Paste mergekit YAML',
    about: `The text of a recipe.json does as well. A relative path starts at ${engine.start.peek()?.folder}.`,
    label: 'Recipe',
    kind: 'code',
    rows: 16,
    keptAs: 'pasted recipe',
    action: 'Open',
    submit: async (text) => openOutcome(await evaluateRecipe({ recipe: text, file: '', replaces: '' })),
  });
}

/** The model is opened first, which tells of a mistake at once and makes its reference exact. */
function askForInput(
  words: { title: string; about: string; action: string },
  near: string,
  take: (ref: string) => void,
) {
  askForModels({
    ...words,
    roles: [{ label: 'Model', demo: '' }],
    given: [],
    near,
    submit: async ([ref = ''], _, signal) => {
      take((await api.open(ref, signal)).ref);
      return undefined;
    },
  });
}

export function askForAnotherInput(): void {
  const about = 'A checkpoint in any format, a base with its LoRA, or another recipe.';
  askForInput(
    { title: 'Add an input', about, action: 'Add' },
    Object.values(recipe.peek()?.inputs ?? {})[0]?.model ?? '',
    (ref) => {
      selectedName.value = addInput(ref);
    },
  );
}

export function askToSwapInput(): void {
  const name = selectedName.peek();
  const present = recipe.peek();
  const words = {
    title: `Swap ${name}`,
    about: 'Its wires and their parameters stay. Its pin is dropped.',
    action: 'Swap',
  };
  askForInput(words, (present && inputOf(present, name)?.model) ?? '', (ref) => {
    edit(`Swap ${name}`, (before) => withInput(before, name, ref));
  });
}
