import { expect, test } from 'vitest';
import { emptyRecipe, type Recipe, withInput, withNode } from '../../morph/recipe';
import { type Pull, withPull } from './pull';

const inputs = withInput(withInput(emptyRecipe(), 'a', 'demo:base'), 'b', 'demo:tuned');
const merged = { ...withNode(inputs, 'mix', { op: 'slerp', base: 'a', of: [{ from: 'b' }] }), result: 'mix' };

function after(start: Recipe, ...pulls: [path: string, parent: string, amount: number][]): Recipe {
  const all = pulls.map(([path, parent, amount]): Pull => ({ scope: `model["${path}"]`, parent, amount }));
  return all.reduce((recipe, pull) => withPull(recipe, pull).recipe, start);
}

function weightsOf({ nodes }: Recipe, name: string): string | undefined {
  return nodes[name]?.of.map(({ from, params }) => `${params?.weight} ${from}`).join(' + ');
}

test('pulls of one scope make one average, whose first operand stays', () => {
  const twice = after(merged, ['layer.1', 'b', 0.5], ['layer.1', 'a', 0.2]);
  expect(Object.keys(twice.nodes)).toEqual(['mix', 'towards']);
  expect(weightsOf(twice, 'towards')).toBe('0.4 mix + 0.4 b + 0.2 a');
  expect(weightsOf(after(twice, ['layer.1', 'b', 1]), 'towards')).toBe('0 mix + 1 b');
});

test('an earlier pull is updated only past pulls of other values', () => {
  const apart = after(merged, ['layer.1', 'b', 0.5], ['layer.12', 'a', 0.5], ['layer.1', 'b', 0.5]);
  expect([apart.result, weightsOf(apart, 'towards')]).toEqual(['towards_2', '0.25 mix + 0.75 b']);

  const nested = after(merged, ['layer.1', 'b', 0.5], ['layer.1.mlp', 'a', 0.5], ['layer.1', 'b', 0.5]);
  expect(weightsOf(nested, nested.result)).toBe('0.5 towards_2 + 0.5 b');
});

test('a result that is an input can be pulled back to itself', () => {
  expect(weightsOf(after(inputs, ['layer.1', 'b', 0.8], ['layer.1', 'a', 0.5]), 'towards')).toBe('0.6 a + 0.4 b');
});
