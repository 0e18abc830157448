// Nodes that fit a row of the table of operations.
import type { MorphOperation, MorphParam } from '../api/types';
import {
  changeNode,
  freeName,
  insertAfter,
  leadingInputOf,
  nodeOf,
  type Operand,
  type Params,
  type Recipe,
  type RecipeNode,
  type Value,
  withNode,
} from './recipe';

/** The one operation whose operands have ranges of layers, and which has no scope. */
export const STACK = 'stack';

export function defaultOf({ kind, choices, default: number }: MorphParam): Value {
  if (kind === 'text') {
    return choices[0] ?? '';
  }
  return kind === 'truth' ? number !== 0 : number;
}

export function takesMore({ most }: MorphOperation, { of }: RecipeNode): boolean {
  return most === 0 || of.length < most;
}

function kept(params: Params | undefined, declared: readonly MorphParam[]): Params | undefined {
  const entries = Object.entries(params ?? {}).filter(([key]) => declared.some(({ name }) => name === key));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Gives the required parameters that a node lacks their starting values. */
export function completed(node: RecipeNode, operation: MorphOperation): RecipeNode {
  const lacking = operation.params.filter(({ name, required }) => required && node.params?.[name] === undefined);
  const starts = (perOperand: boolean, given: Params | undefined) => {
    const added = lacking.filter((param) => param.perOperand === perOperand);
    const entries = added.map((param) => [param.name, defaultOf(param)]);
    return entries.length > 0 ? { ...Object.fromEntries(entries), ...given } : given;
  };
  const of = node.of.map((operand) => ({ ...operand, params: starts(true, operand.params) }));
  return { ...node, of, params: starts(false, node.params) };
}

/** The node under another operation, with those of its sources and parameters that this has a place for. */
function converted(node: RecipeNode, operation: MorphOperation): RecipeNode {
  let { base, of } = node;
  if (base && operation.base === '') {
    [base, of] = [undefined, operation.most === 1 ? of : [{ from: base }, ...of]];
  } else if (!base && operation.base === 'required' && of.length > 1) {
    [base, of] = [of[0]?.from, of.slice(1)];
  }
  const isStack = operation.id === STACK;
  const own = operation.params.filter(({ perOperand }) => perOperand);
  const fit = (each: Operand) => ({
    ...each,
    params: kept(each.params, own),
    layers: isStack ? each.layers : undefined,
  });
  return completed(
    {
      op: operation.id,
      base,
      of: of.slice(0, operation.most || undefined).map(fit),
      params: kept(node.params, operation.params),
      where: isStack ? undefined : node.where,
      seed: operation.random ? node.seed : undefined,
    },
    operation,
  );
}

export function withOperation(recipe: Recipe, name: string, operation: MorphOperation): Recipe {
  return changeNode(recipe, name, (node) => converted(node, operation));
}

/** A node that reads a name, and takes what else it needs from the inputs. */
function nodeAfter(recipe: Recipe, after: string, operation: MorphOperation): RecipeNode {
  const origin = leadingInputOf(recipe, after);
  const others = Object.keys(recipe.inputs).filter((name) => name !== origin);
  const operands = (names: string[], count: number) => names.slice(0, count).map((from) => ({ from }));
  const count = Math.max(operation.least, 1);
  if (operation.base !== 'required') {
    return { op: operation.id, of: operands([after, ...others], operation.most === 0 ? Math.max(count, 2) : count) };
  }
  // What has been made of a model is measured from that model.
  return after === origin
    ? { op: operation.id, base: after, of: operands(others, count) }
    : { op: operation.id, base: origin, of: operands([after, ...others], count) };
}

/** Puts a node into the wires that leave a name. One that joins an input to others begins a branch, as the result. */
export function withNewNode(recipe: Recipe, after: string, name: string, operation: MorphOperation): Recipe {
  const node = completed(nodeAfter(recipe, after, operation), operation);
  const isBranch = !nodeOf(recipe, after) && (node.base !== undefined || node.of.length > 1);
  return isBranch ? { ...withNode(recipe, name, node), result: name } : insertAfter(recipe, after, name, node);
}

/** A copy has the sources of its original, and nothing reads it yet. */
export function duplicate(recipe: Recipe, name: string): { recipe: Recipe; copy: string } {
  const node = nodeOf(recipe, name);
  const copy = freeName(recipe, name);
  return node ? { recipe: withNode(recipe, copy, node), copy } : { recipe, copy: name };
}
