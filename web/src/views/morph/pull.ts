// Moving part of a morph towards a parent, as a change of its recipe.
import { freeName, nodeOf, type Operand, type Recipe, type RecipeNode, withNode } from '../../morph/recipe';

const STEM = 'towards';
const DIGITS = 4;

/** A move of what a scope selects. An empty scope is the whole model. */
export interface Pull {
  scope: string;
  parent: string;
  /** 0 leaves the values, and 1 makes them the parent's. */
  amount: number;
}

function weightOf({ params }: Operand): number {
  return typeof params?.weight === 'number' ? params.weight : Number.NaN;
}

/** A node that the user has renamed, or given a gradient, is theirs and is left alone. */
function isPull(name: string, node: RecipeNode): boolean {
  const isPlain = node.params === undefined && node.of.every((operand) => weightOf(operand) >= 0);
  return name.replace(/_\d+$/, '') === STEM && node.op === 'linear' && isPlain;
}

/** It is false unless both scopes plainly name nodes, neither of which holds the other. */
function areApart(a: string, b: string): boolean {
  const [first, second] = [a, b].map((scope) => /^model\["([\w.]+)"\]$/.exec(scope)?.[1]);
  return Boolean(first && second && !`${first}.`.startsWith(`${second}.`) && !`${second}.`.startsWith(`${first}.`));
}

/** The node that an earlier pull of the same scope has left, if nothing since has touched its values. */
function earlierPull(recipe: Recipe, scope: string): string | undefined {
  const passed = new Set([recipe.result]);
  for (const name of passed) {
    const node = nodeOf(recipe, name);
    if (!node || !isPull(name, node)) {
      break;
    }
    if ((node.where ?? '') === scope) {
      return name;
    }
    if (areApart(node.where ?? '', scope)) {
      passed.add(node.of[0]?.from ?? name);
    }
  }
  return undefined;
}

/** Two pulls in a row are one weighted average. Its first operand stays, since the values outside the scope are its. */
function pulled(operands: readonly Operand[], { parent, amount }: Pull): Operand[] {
  const total = operands.reduce((sum, operand) => sum + weightOf(operand), 0);
  const all = operands.some(({ from }) => from === parent)
    ? operands
    : [...operands, { from: parent, params: { weight: 0 } }];
  const reweighed = all.map((operand) => {
    const weight = ((1 - amount) * weightOf(operand)) / total + (operand.from === parent ? amount : 0);
    return { ...operand, params: { weight: Number(weight.toFixed(DIGITS)) } };
  });
  return reweighed.filter((operand, place) => place === 0 || weightOf(operand) > 0);
}

/** Adds a linear node on the result, or updates that of an earlier pull. The name is the node's. */
export function withPull(recipe: Recipe, pull: Pull): { recipe: Recipe; name: string } {
  const earlier = earlierPull(recipe, pull.scope);
  const name = earlier ?? freeName(recipe, STEM);
  const node = nodeOf(recipe, name) ?? {
    op: 'linear',
    of: [{ from: recipe.result, params: { weight: 1 } }],
    where: pull.scope || undefined,
  };
  const changed = withNode(recipe, name, { ...node, of: pulled(node.of, pull) });
  return { recipe: earlier ? changed : { ...changed, result: name }, name };
}
