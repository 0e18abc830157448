import { expect, test } from 'vitest';
import { duplicate } from '../nodes';
import { connect, type Recipe, withInput } from '../recipe';
import { sample, table } from '../testing';
import { arrange, layoutWith, neighbourOf } from './arrange';
import { boxesOf, heightOf, RESULT, SIZES, sourcesOfBox } from './boxes';

function laidOut(recipe: Recipe) {
  const operationOf = (id: string) => Object.values(table).find((operation) => operation.id === id);
  const boxes = boxesOf(recipe, { operationOf, linesOfInput: () => ['a line'], linesOfResult: [] });
  const places = arrange(boxes, recipe.layout);
  const at = (name: string) => places.get(name) ?? { x: Number.NaN, y: Number.NaN };
  const overlaps = boxes.flatMap((one, place) =>
    boxes.slice(0, place).filter((other) => {
      const [a, b] = [at(one.name), at(other.name)];
      return Math.abs(a.x - b.x) < SIZES.width && a.y < b.y + heightOf(other) && b.y < a.y + heightOf(one);
    }),
  );
  return { boxes, places, at, overlaps };
}

function branching(): Recipe {
  const late = connect(withInput(sample(), 'late', '/late'), 'late', { node: 'halve', slot: 1 });
  return duplicate(duplicate(withInput(late, 'unused', '/unused'), 'merge').recipe, 'merge').recipe;
}

test('every wire runs to the right, and no boxes overlap', () => {
  const { boxes, at, overlaps } = laidOut(branching());
  for (const box of boxes) {
    for (const source of sourcesOfBox(box)) {
      expect(at(source).x + SIZES.width).toBeLessThan(at(box.name).x);
    }
  }
  expect(overlaps).toEqual([]);
});

test('inputs stand in the order of their sockets, just before what reads them', () => {
  const { at } = laidOut(branching());
  expect(['b', 'base', 'a'].sort((one, other) => at(one).y - at(other).y)).toEqual(['base', 'a', 'b']);
  expect(at('late').x).toBe(at('merge').x);
});

test('moving a box moves no other, and a new one finds a free place', () => {
  const before = laidOut(sample());
  const moved = { ...sample(), layout: layoutWith(before.places, 'a', { x: -40.4, y: 500 }) };
  expect(laidOut(moved).places).toEqual(new Map(before.places).set('a', { x: -40, y: 500 }));
  expect(laidOut(duplicate(moved, 'merge').recipe).overlaps).toEqual([]);
});

test('a cycle, which a link may bring, is laid out too', () => {
  const recipe = sample();
  recipe.nodes.merge?.of.push({ from: 'halve' });
  expect(laidOut(recipe).places.size).toBe(6);
});

test('the arrow keys follow the columns and the rows', () => {
  const { places } = laidOut(sample());
  expect(neighbourOf(places, 'base', { x: 0, y: 1 })).toBe('a');
  expect(neighbourOf(places, 'a', { x: 1, y: 0 })).toBe('merge');
  expect(neighbourOf(places, 'halve', { x: 1, y: 0 })).toBe(RESULT);
  expect(neighbourOf(places, 'base', { x: -1, y: 0 })).toBeUndefined();
});
