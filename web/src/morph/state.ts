// The recipe that is being edited. Other features change it through these functions alone.
import { inspection } from '../context';
import { isReadOnly, unavailable } from '../context/readOnly';
import { Draft } from './draft';
import { emptyRecipe, freeName, nameFor, type Recipe, type RecipeNode, withInput, withNode } from './recipe';

export const draft = new Draft();

/** It runs ahead of the model on the stage, and is absent while no morph is open. */
export const recipe = draft.recipe;

/** The name of the node or the input that is selected in the node editor. Empty is the result's own box. */
export const selectedName = draft.selected;

interface EditOptions {
  /** Edits of one label are one step to undo, until the pointer is pressed again or the focus moves. */
  coalesce?: boolean;
}

/** The recipe that is the open model unchanged, or B of the open pair with A beside it. */
function recipeOfShown(): Recipe | undefined {
  const model = inspection.model.peek();
  const refs = model?.sides?.map(({ ref }) => ref).reverse() ?? (model ? [model.ref] : []);
  const add = (made: Recipe, ref: string) => withInput(made, freeName(made, nameFor(ref)), ref);
  return model && refs.reduce(add, emptyRecipe());
}

/** Changes the recipe as one step to undo. With no morph open, it starts one from the open model or pair. */
export function edit(label: string, change: (recipe: Recipe) => Recipe, { coalesce }: EditOptions = {}): void {
  if (isReadOnly.peek()) {
    inspection.problem.value = unavailable('its recipes cannot be changed');
    return;
  }
  const before = recipe.peek() ?? recipeOfShown();
  if (before) {
    draft.edit(label, before, change(before), coalesce);
  }
}

/**
 * Adds a node that works on the result, makes it the result and gives its name. The old result becomes its base if
 * base is empty, or else its first operand, unless the node names it already.
 */
export function appendNode(label: string, node: Partial<RecipeNode> & { op: string }): string {
  let name = '';
  edit(label, (before) => {
    const { result } = before;
    const filled = (node.of ?? []).map((operand) => ({ ...operand, from: operand.from || result }));
    const base = node.base === '' ? result : node.base;
    const readsResult = base === result || filled.some(({ from }) => from === result);
    const of = readsResult ? filled : [{ from: result }, ...filled];
    name = freeName(before, node.op);
    return { ...withNode(before, name, { ...node, base, of }), result: name };
  });
  selectedName.value = name;
  return name;
}

/** Gives the name of the input that is a model, and adds one if there is none. */
export function addInput(ref: string): string {
  let name = '';
  edit('Add an input', (before) => {
    const [present] = Object.entries(before.inputs).find(([, { model }]) => model === ref) ?? [];
    name = present ?? freeName(before, nameFor(ref));
    return present ? before : withInput(before, name, ref);
  });
  return name;
}
