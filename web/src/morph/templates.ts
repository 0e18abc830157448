// The common morphs, each ready to open once its models are named.
import type { MorphInput } from '../api/types';
import { STACK } from './nodes';
import { emptyRecipe, freeName, nameFor, type Operand, type Recipe, type RecipeNode, withInput } from './recipe';

/** The part that a model plays. */
export interface Role {
  label: string;
  /** The demo that can play it. */
  demo: string;
  /** Stands in the empty field of a role that may stay so. */
  optional?: string;
}

export interface Template {
  id: string;
  title: string;
  summary: string;
  roles: Role[];
  /** The last role may be played by any number of models. */
  takesMore?: boolean;
  /** Each node is given in order, and the last is the result. Layers are 0 until the inputs have been opened. */
  nodes: (inputs: string[], layers: number[]) => RecipeNode[];
  needsLayers?: boolean;
}

const base = { label: 'Base', demo: 'demo:base' };
const tuned = { label: 'Fine-tune', demo: 'demo:tuned' };
const ends = [
  { ...base, label: 'First' },
  { ...tuned, label: 'Second' },
];

const largestFloat16 = 65504;

function plain(names: string[]): Operand[] {
  return names.map((from) => ({ from }));
}

function weighted(names: string[], params: Record<string, number> = {}): Operand[] {
  const weight = Number((1 / names.length).toFixed(2));
  return names.map((from) => ({ from, params: { weight, ...params } }));
}

function ofTaskVectors(op: string, params?: Record<string, number>): Pick<Template, 'roles' | 'takesMore' | 'nodes'> {
  return {
    roles: [base, tuned],
    takesMore: true,
    nodes: ([base, ...rest]) => [{ op, base, of: weighted(rest, params) }],
  };
}

/** The first two thirds of one model under the last two thirds of another. */
function overlappingSlices([lower = '', upper = lower]: string[], [below = 0, above = below]: number[]): Operand[] {
  if (!below || !above) {
    return plain([lower, upper]);
  }
  return [
    { from: lower, layers: [0, Math.ceil((2 * below) / 3)] },
    { from: upper, layers: [Math.floor(above / 3), above] },
  ];
}

export const templates: Template[] = [
  {
    id: 'blend',
    title: 'Blend',
    summary: 'A weighted average of two or more models.',
    roles: ends,
    takesMore: true,
    nodes: (inputs) => [{ op: 'linear', of: weighted(inputs) }],
  },
  {
    id: 'slerp',
    title: 'SLERP with a gradient',
    summary: 'Along the arc between two models, by an amount that varies with depth.',
    roles: ends,
    nodes: ([base, ...rest]) => [{ op: 'slerp', base, of: plain(rest), params: { t: [0.1, 0.5, 0.9, 0.5, 0.1] } }],
  },
  {
    id: 'ties',
    title: 'TIES',
    summary: 'Keeps each fine-tune’s largest changes, and settles their signs by vote.',
    ...ofTaskVectors('ties', { density: 0.5 }),
  },
  {
    id: 'dare-ties',
    title: 'DARE-TIES',
    summary: 'Drops changes at random, rescales the rest, and settles signs by vote.',
    ...ofTaskVectors('dare_ties', { density: 0.5 }),
  },
  {
    id: 'task-arithmetic',
    title: 'Task arithmetic',
    summary: 'Adds what fine-tunes have learnt to their base, or takes it away.',
    ...ofTaskVectors('task_arithmetic'),
  },
  {
    id: 'rebase',
    title: 'Move to a new base',
    summary: 'Carries a fine-tune’s change from its old base over to another.',
    roles: [{ ...base, label: 'Old base' }, tuned, { label: 'New base', demo: 'demo:q4' }],
    nodes: ([old = '', fineTune = '', base]) => [{ op: 'move_delta', base, of: plain([fineTune, old]) }],
  },
  {
    id: 'stack',
    title: 'Stack layers',
    summary: 'A deeper model, from ranges of layers of one model or two.',
    roles: [
      { ...base, label: 'Lower' },
      { ...tuned, label: 'Upper', optional: 'The same model, unless you name another' },
    ],
    needsLayers: true,
    nodes: (inputs, layers) => [{ op: STACK, of: overlappingSlices(inputs, layers) }],
  },
  {
    id: 'lora',
    title: 'Extract a LoRA',
    summary: 'The adapter of low rank that comes closest to a fine-tune’s change.',
    roles: [base, tuned],
    nodes: ([base, ...rest]) => [{ op: 'extract_lora', base, of: plain(rest), params: { rank: 8 } }],
  },
  {
    id: 'repair',
    title: 'Repair',
    summary: 'Replaces NaN and Inf, and clamps the rest to what float16 can hold.',
    roles: [{ ...tuned, label: 'Model' }],
    nodes: (inputs) => [
      { op: 'replace_nonfinite', of: plain(inputs) },
      { op: 'clamp', of: plain(['replace_nonfinite']), params: { min: -largestFloat16, max: largestFloat16 } },
    ],
  },
  {
    id: 'edit',
    title: 'Edit a model',
    summary: 'Starts from one model unchanged. Add operations, and scope them.',
    roles: [{ ...base, label: 'Model' }],
    nodes: () => [],
  },
];

/** A model that plays two roles is one input. */
export function recipeFrom(template: Template, refs: readonly string[], opened: readonly MorphInput[] = []): Recipe {
  const nodeNames = template.nodes([], []).map(({ op }) => op);
  let recipe = emptyRecipe();
  const names = refs.map((ref) => {
    const [present] = Object.entries(recipe.inputs).find(([, { model }]) => model === ref) ?? [];
    const wanted = nameFor(ref);
    const name = present ?? freeName(recipe, nodeNames.includes(wanted) ? `${wanted}_input` : wanted);
    recipe = withInput(recipe, name, ref);
    return name;
  });
  const layers = names.map((name) => opened.find((input) => input.name === name)?.layers ?? 0);
  const nodes = Object.fromEntries(template.nodes(names, layers).map((node) => [node.op, node]));
  return { ...recipe, name: `${names[0]}-${template.id}`, nodes, result: nodeNames.at(-1) ?? recipe.result };
}
