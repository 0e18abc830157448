import { expect, test } from 'vitest';
import type { GridLevel } from '../../ui/grid';
import { distanceBetween } from './distance';
import { formatMarks, markOf, parseMarks } from './mark';
import { encloses, rectangleOf } from './outline';

function at(level: GridLevel['level'], number: number, word = ''): GridLevel {
  return { level, number, word, ordered: true };
}

test('a distance has a component for each level that differs, and for the value', () => {
  const from = { levels: [at('layer', 7), at('block', 5, 'attn'), at('role', 14, 'q'), at('row', 2000)], value: 0.5 };
  const to = { levels: [at('layer', 3), at('block', 5, 'attn'), at('role', 23, 'v'), at('row', 3024)], value: 0.25 };
  expect(distanceBetween(from, to)).toEqual([
    { label: 'layer', text: '−4 (7 → 3)' },
    { label: 'role', text: 'q → v' },
    { label: 'row', text: '+1,024 (2,000 → 3,024)' },
    { label: 'value', text: '−0.25' },
  ]);
  expect(distanceBetween({ levels: [] }, { levels: [at('expert', 0)] })).toEqual([
    { label: 'expert', text: 'none → 0' },
  ]);
});

test('marks survive the URL, those on a product too', () => {
  const marks = [
    markOf({ address: '/layer/3' }),
    markOf({ address: '=model["a"] @ model["b"]', cell: { matrix: 1, row: 250000, col: 7 } }),
    markOf({ address: '/embed/token/weight', region: { matrix: 0, row: 128, col: 0, rows: 128, cols: 32 } }),
  ];
  expect(parseMarks(formatMarks(marks), 8)).toEqual(marks);
  expect(parseMarks(';/a;/a;/b;/c', 2)).toEqual([{ address: '/a' }, { address: '/b' }]);
});

test('an outline holds what it goes round, in either direction and however often', () => {
  const box = rectangleOf({ x: 10, y: 0 }, { x: 0, y: 10 });
  for (const outline of [box, box.toReversed(), [...box, ...box]]) {
    expect([5, 15, -5].map((x) => encloses(outline, { x, y: 5 }))).toEqual([true, false, false]);
  }
  const notched = [...box.slice(0, 3), { x: 5, y: 2 }, ...box.slice(3)];
  expect([1, 8].map((y) => encloses(notched, { x: 5, y }))).toEqual([true, false]);
});
