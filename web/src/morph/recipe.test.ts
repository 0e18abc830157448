import { expect, test } from 'vitest';
import { remediesFor } from './cures';
import { duplicate, withNewNode, withOperation } from './nodes';
import { paramOf, resampled, rulesOf } from './params/rules';
import {
  connect,
  disconnect,
  emptyRecipe,
  freeName,
  nameFor,
  nodeOf,
  parseRecipe,
  remove,
  rename,
  sourcesOf,
  withInput,
  withParam,
} from './recipe';
import { recipeFrom, templates } from './templates';
import { sample, table } from './testing';

test('an operand that is only a text is read as an object', () => {
  const { nodes } = parseRecipe('{"inputs": {"a": {"model": "x"}}, "nodes": {"n": {"op": "cast", "of": ["a"]}}}');
  expect(nodes.n?.of).toEqual([{ from: 'a' }]);
});

test('a wire that would close a cycle is refused', () => {
  const recipe = sample();
  expect(connect(recipe, 'halve', { node: 'merge', slot: 'base' })).toBe(recipe);
  expect(connect(recipe, 'merge', { node: 'merge', slot: 2 })).toBe(recipe);
});

test('a wire replaces an operand and keeps its parameters, or adds one', () => {
  const replaced = connect(sample(), 'base', { node: 'merge', slot: 1 });
  expect(replaced.nodes.merge?.of[1]).toEqual({ from: 'base', params: { weight: 0.7 } });
  const added = connect(sample(), 'a', { node: 'merge', slot: 2 });
  expect(sourcesOf(added.nodes.merge)).toEqual(['base', 'a', 'b', 'a']);
  expect(sourcesOf(disconnect(added, { node: 'merge', slot: 0 }).nodes.merge)).toEqual(['base', 'b', 'a']);
});

test('deleting a node heals the wire through it', () => {
  expect(remove(sample(), 'merge').nodes).toEqual({ halve: { ...sample().nodes.halve, of: [{ from: 'base' }] } });
  expect(remove(sample(), 'halve').result).toBe('merge');
});

test('deleting an input takes its wires and its place in the vocabulary, but the last one stays', () => {
  const tokens = { x: { from: 'a' }, y: { from: 'b' } };
  const after = remove({ ...sample(), policy: { vocabulary: { source: 'a', tokens } } }, 'a');
  expect(sourcesOf(after.nodes.merge)).toEqual(['base', 'b']);
  expect(after.policy?.vocabulary).toEqual({ source: 'union', tokens: { y: { from: 'b' } } });
  const lone = withInput(emptyRecipe(), 'a', '/a');
  expect(remove(lone, 'a')).toBe(lone);
});

test('a new name reaches every place that held the old one', () => {
  const policy = { vocabulary: { source: 'base', tokens: { x: { from: 'base' } } } };
  const before = { ...sample(), result: 'base', policy, layout: { base: [1, 2] as [number, number] } };
  const after = rename(before, 'base', 'origin');
  expect(JSON.stringify(after)).toBe(JSON.stringify(before).replace(/"base"(?!:")/g, '"origin"'));
  expect(rename(before, 'base', 'merge')).toBe(before);
});

test('names that objects inherit are ordinary names', () => {
  expect(nodeOf(sample(), 'constructor')).toBeUndefined();
  expect(freeName(sample(), 'constructor')).toBe('constructor');
});

test('a model is named by what tells it from others', () => {
  const refs = ['demo:tuned', '/m/smol/model.safetensors', 'org/Qwen2.5@abc', 'C:\\m\\q4.gguf', 'morph:AAAA'];
  expect(refs.map(nameFor)).toEqual(['tuned', 'smol', 'Qwen2_5', 'q4', 'morph']);
});

test('another model in an input drops its pin, and a parameter without a value its entry', () => {
  expect(withInput(sample(), 'a', '/c').inputs.a).toEqual({ model: '/c' });
  expect(withParam(sample(), 'merge', 'weight', undefined, 1).nodes.merge?.of[1]).toEqual({ from: 'b' });
});

test('a new node goes into the wire after the selected one', () => {
  const { nodes, result } = withNewNode(sample(), 'merge', 'more', table.scale);
  expect(nodes.more).toEqual({ op: 'scale', of: [{ from: 'merge' }], params: { factor: 1 } });
  expect([nodes.halve?.of[0]?.from, result]).toEqual(['more', 'halve']);
});

test('a new merge measures a node from its model, and branches off an input', () => {
  expect(sourcesOf(withNewNode(sample(), 'halve', 'arc', table.slerp).nodes.arc)).toEqual(['base', 'halve']);
  const { nodes, result } = withNewNode(sample(), 'a', 'mix', table.linear);
  expect([sourcesOf(nodes.mix), nodes.merge, result]).toEqual([['a', 'base'], sample().nodes.merge, 'mix']);
});

test('another operation keeps the sources and parameters that it has a place for', () => {
  const linear = withOperation(sample(), 'merge', table.linear);
  const weights = [0.5, 0.3, 0.7];
  expect(linear.nodes.merge).toEqual({
    op: 'linear',
    of: ['base', 'a', 'b'].map((from, place) => ({ from, params: { weight: weights[place] } })),
  });
  const slerp = withOperation(linear, 'merge', table.slerp).nodes.merge;
  expect(slerp).toEqual({ op: 'slerp', base: 'base', of: [{ from: 'a' }], params: { t: 0.25 } });
});

test('a copy gets the next free name', () => {
  const once = duplicate(sample(), 'merge');
  expect([once.copy, duplicate(once.recipe, once.copy).copy]).toEqual(['merge_2', 'merge_3']);
});

test('a gradient is one rule, and keeps its course with more points', () => {
  expect(paramOf(rulesOf([0, 1]))).toEqual([0, 1]);
  expect(paramOf([{ filter: 'mlp', value: 1 }])).toEqual([{ filter: 'mlp', value: 1 }]);
  expect(resampled([0, 1, 0], 5)).toEqual([0, 0.5, 1, 0.5, 0]);
});

test('a cure offers the settings that it names, until they are taken', () => {
  const problem = { subject: '', cause: '', cure: 'set the policy "shapes" to "overlap", or to "keep"' };
  const [overlap, ...others] = remediesFor(problem, sample());
  const cured = overlap?.apply(sample()) ?? sample();
  expect([cured.policy, others.length]).toEqual([{ shapes: 'overlap' }, 1]);
  expect(remediesFor(problem, cured)).toEqual(others);
});

test('a template makes one input of a model in two roles, and keeps clear of its nodes’ names', () => {
  const stack = templates.find(({ id }) => id === 'stack');
  const opened = [{ name: 'stack_input', label: '', detail: '', layers: 30, pin: 'none' as const }];
  const recipe = stack && recipeFrom(stack, ['/stack', '/stack'], opened);
  expect(recipe?.inputs).toEqual({ stack_input: { model: '/stack' } });
  expect(recipe?.nodes.stack?.of.map(({ layers }) => layers?.join())).toEqual(['0,20', '10,30']);
});
