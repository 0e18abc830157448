// recipe.json, and the edits of its graph. Each gives a new recipe, or the same one if there is nothing to do.

import { isDraftRef } from '../api/reference';

/** A list is a gradient over the layers. */
export type Value = number | number[] | boolean | string;

/** It applies to the tensors that meet both conditions: a part of the stored name, and TQL. */
export interface Rule {
  filter?: string;
  where?: string;
  value: Value;
}

/** Of several rules, the first that applies gives the value. */
export type Param = Value | Rule[];
export type Params = Record<string, Param>;

export interface Input {
  model: string;
  commit?: string;
  content?: string;
}

export interface Operand {
  from: string;
  params?: Params;
  /** The first layer, and the one after the last. */
  layers?: [number, number];
  mapping?: unknown[];
}

export interface RecipeNode {
  op: string;
  base?: string;
  of: Operand[];
  params?: Params;
  where?: string;
  seed?: number;
}

export interface Vocabulary {
  source: string;
  tokens?: Record<string, { from?: string }>;
}

export interface Policy {
  missing?: string;
  shapes?: string;
  vocabulary?: Vocabulary;
}

export interface Recipe {
  format: string;
  version: number;
  name?: string;
  inputs: Record<string, Input>;
  nodes: Record<string, RecipeNode>;
  result: string;
  policy?: Policy;
  output?: { dtype?: string; shard_size?: number; chat_template?: string };
  layout?: Record<string, [number, number]>;
}

/** Where a wire ends: a node's base, or its operand at an index. One past the last is a new operand. */
export interface Socket {
  node: string;
  slot: 'base' | number;
}

export function emptyRecipe(): Recipe {
  return { format: 'tmorph-recipe', version: 1, inputs: {}, nodes: {}, result: '' };
}

/** Reads a recipe as the engine writes it. */
export function parseRecipe(text: string): Recipe {
  const read: Recipe = JSON.parse(text);
  const operandOf = (given: Operand | string) => (typeof given === 'string' ? { from: given } : given);
  const nodes = mapValues(read.nodes ?? {}, (node) => ({ ...node, of: (node.of ?? []).map(operandOf) }));
  return { ...emptyRecipe(), ...read, nodes };
}

function mapValues<T>(record: Record<string, T>, change: (value: T) => T): Record<string, T> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

function without<T>(record: Record<string, T> | undefined, key: string): Record<string, T> {
  return Object.fromEntries(Object.entries(record ?? {}).filter(([other]) => other !== key));
}

/** The inputs, and then the nodes. They share one set of names. */
export function namesOf(recipe: Recipe): string[] {
  return [...Object.keys(recipe.inputs), ...Object.keys(recipe.nodes)];
}

/** A name may be any text, "constructor" included. */
export function nodeOf(recipe: Recipe, name: string): RecipeNode | undefined {
  return Object.hasOwn(recipe.nodes, name) ? recipe.nodes[name] : undefined;
}

export function inputOf(recipe: Recipe, name: string): Input | undefined {
  return Object.hasOwn(recipe.inputs, name) ? recipe.inputs[name] : undefined;
}

/** The names that a node reads, the leading one first. */
export function sourcesOf(node: RecipeNode | undefined): string[] {
  return node ? [...(node.base ? [node.base] : []), ...node.of.map(({ from }) => from)] : [];
}

/** A name, and all that its values come from. */
export function upstreamOf(recipe: Recipe, name: string): Set<string> {
  const found = new Set([name]);
  for (const each of found) {
    for (const source of sourcesOf(nodeOf(recipe, each))) {
      found.add(source);
    }
  }
  return found;
}

/** The input that a node has its names, shapes and layers from. */
export function leadingInputOf(recipe: Recipe, name: string): string | undefined {
  const passed = new Set([name]);
  for (const each of passed) {
    passed.add(sourcesOf(nodeOf(recipe, each))[0] ?? each);
  }
  return [...passed].find((each) => inputOf(recipe, each));
}

/** The wanted name, or that with the first number that makes it new. */
export function freeName(recipe: Recipe, wanted: string): string {
  const taken = new Set(namesOf(recipe));
  const stem = wanted.replace(/_\d+$/, '');
  let name = wanted;
  for (let count = 2; taken.has(name); count++) {
    name = `${stem}_${count}`;
  }
  return name;
}

/** A short name for the model of a reference. */
export function nameFor(ref: string): string {
  if (isDraftRef(ref)) {
    return 'morph';
  }
  const pieces = ref.replace(/@[^\\/:]*/, '').split(/[\\/:]/);
  const stems = pieces.map((piece) => piece.replace(/\.(safetensors|gguf|onnx|bin|pth?|json|ya?ml)\b.*$/, ''));
  const stem = stems.findLast((each) => !['', 'model', 'pytorch_model', 'recipe'].includes(each)) ?? '';
  return stem.replace(/[^\w-]+/g, '_').slice(0, 32) || 'model';
}

/** Adds an input, or gives one another model and drops its pins. */
export function withInput(recipe: Recipe, name: string, ref: string): Recipe {
  return { ...recipe, inputs: { ...recipe.inputs, [name]: { model: ref } }, result: recipe.result || name };
}

export function withNode(recipe: Recipe, name: string, node: RecipeNode): Recipe {
  return { ...recipe, nodes: { ...recipe.nodes, [name]: node } };
}

export function changeNode(recipe: Recipe, name: string, change: (node: RecipeNode) => RecipeNode): Recipe {
  const node = nodeOf(recipe, name);
  return node ? withNode(recipe, name, change(node)) : recipe;
}

export function changeOperand(recipe: Recipe, name: string, index: number, fields: Partial<Operand>): Recipe {
  return changeNode(recipe, name, (node) => {
    return { ...node, of: node.of.map((operand, place) => (place === index ? { ...operand, ...fields } : operand)) };
  });
}

/** Sets a node's parameter, or with an index that of one operand. Without a value, the default applies again. */
export function withParam(recipe: Recipe, name: string, key: string, value: Param | undefined, index?: number): Recipe {
  const changed = (params: Params | undefined) => {
    const all = value === undefined ? without(params, key) : { ...params, [key]: value };
    return Object.keys(all).length > 0 ? all : undefined;
  };
  if (index === undefined) {
    return changeNode(recipe, name, (node) => ({ ...node, params: changed(node.params) }));
  }
  return changeOperand(recipe, name, index, { params: changed(nodeOf(recipe, name)?.of[index]?.params) });
}

export function withResult(recipe: Recipe, result: string): Recipe {
  return result === recipe.result ? recipe : { ...recipe, result };
}

/** Whether a wire from a name into a node would close a cycle. */
export function closesCycle(recipe: Recipe, from: string, node: string): boolean {
  return upstreamOf(recipe, from).has(node);
}

/** An operand that gets another source keeps its parameters, but not the mapping of the old one's tensors. */
export function connect(recipe: Recipe, from: string, { node: name, slot }: Socket): Recipe {
  const node = nodeOf(recipe, name);
  if (!node || closesCycle(recipe, from, name) || from === (slot === 'base' ? node.base : node.of[slot]?.from)) {
    return recipe;
  }
  if (slot === 'base') {
    return withNode(recipe, name, { ...node, base: from });
  }
  return slot < node.of.length
    ? changeOperand(recipe, name, slot, { from, mapping: undefined })
    : withNode(recipe, name, { ...node, of: [...node.of, { from }] });
}

export function disconnect(recipe: Recipe, { node: name, slot }: Socket): Recipe {
  return changeNode(recipe, name, (node) =>
    slot === 'base' ? { ...node, base: undefined } : { ...node, of: node.of.filter((_, place) => place !== slot) },
  );
}

/** Makes all that reads one name read another, or nothing. */
function redirect(recipe: Recipe, name: string, to: string | undefined): Recipe {
  const moved = (operand: Operand): Operand[] => {
    if (operand.from !== name) {
      return [operand];
    }
    return to === undefined ? [] : [{ ...operand, from: to }];
  };
  const nodes = mapValues(recipe.nodes, (node) => {
    return { ...node, base: node.base === name ? to : node.base, of: node.of.flatMap(moved) };
  });
  return { ...recipe, nodes, result: recipe.result === name ? (to ?? '') : recipe.result };
}

/** Puts a node into the wires that leave a name. The node itself should read that name. */
export function insertAfter(recipe: Recipe, after: string, name: string, node: RecipeNode): Recipe {
  return withNode(redirect(recipe, after, name), name, node);
}

/** The vocabulary names inputs too. Without a new name, what it said of the old one is dropped. */
function withVocabularyOf(recipe: Recipe, name: string, to: string | undefined): Recipe {
  const vocabulary = recipe.policy?.vocabulary;
  if (!vocabulary) {
    return recipe;
  }
  const kept = Object.entries(vocabulary.tokens ?? {}).filter(([, { from }]) => from !== name || to !== undefined);
  const tokens = mapValues(Object.fromEntries(kept), (token) => (token.from === name ? { ...token, from: to } : token));
  const source = vocabulary.source === name ? (to ?? 'union') : vocabulary.source;
  const changed = { ...vocabulary, source, tokens: vocabulary.tokens && tokens };
  return { ...recipe, policy: { ...recipe.policy, vocabulary: changed } };
}

/** What read a node reads its leading source instead. The only input stays, since a recipe needs one. */
export function remove(recipe: Recipe, name: string): Recipe {
  const inputs = without(recipe.inputs, name);
  if (Object.keys(inputs).length === 0) {
    return recipe;
  }
  const healed = withVocabularyOf(redirect(recipe, name, sourcesOf(nodeOf(recipe, name))[0]), name, undefined);
  const rest = { ...healed, inputs, nodes: without(healed.nodes, name) };
  const layout = recipe.layout && without(recipe.layout, name);
  return { ...rest, layout, result: rest.result || (namesOf(rest).at(-1) ?? '') };
}

/** A name that is empty or taken changes nothing. */
export function rename(recipe: Recipe, name: string, to: string): Recipe {
  if (!to || namesOf(recipe).includes(to)) {
    return recipe;
  }
  const rekeyed = <T>(record: Record<string, T>) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key === name ? to : key, value]));
  const moved = withVocabularyOf(redirect(recipe, name, to), name, to);
  const layout = moved.layout && rekeyed(moved.layout);
  return { ...moved, inputs: rekeyed(moved.inputs), nodes: rekeyed(moved.nodes), layout };
}
