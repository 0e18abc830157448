import { expect, test } from 'vitest';
import { SIZES } from './boxes';
import { detourOf } from './route';

const from = { x: 0, y: 50 };
const to = { x: 400, y: 70 };

test('a wire passes over the boxes in its way, and over one that touches them', () => {
  const box = { x: 100, y: 40, height: 80 };
  expect(detourOf(from, to, [box])).toEqual([
    { x: 100, y: 31 },
    { x: 100 + SIZES.width, y: 31 },
  ]);
  expect(detourOf(from, to, [box, { x: 110, y: -20, height: 58 }])?.[0].y).toBe(-29);
});

test('the boxes at its ends, and those that it clears, leave it straight', () => {
  const ends = [-SIZES.width, 400].map((x) => ({ x, y: 30, height: 80 }));
  expect(detourOf(from, to, [...ends, { x: 100, y: 90, height: 80 }])).toBeUndefined();
});
