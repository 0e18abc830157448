import { expect, test } from 'vitest';
import { rankOf } from './rank';

const rank = (values: number[], noiseFloor = 0) => rankOf({ values, noiseFloor }, 1);
const NOISE = [0.8, 0.7, 0.6, 0.5, 0.4];

test('a rank ends at a drop into the floor, of one side or of both', () => {
  expect(rank([90, 40, 3, ...NOISE])).toBe(3);
  expect(rank([90, 40, 1.2, 1.05, ...NOISE])).toBe(2);
  expect(rank([90, 4, 3.5, ...NOISE], 5)).toBe(1);
});

test('a slope, noise alone and a full spectrum have no rank', () => {
  expect(rank([2, 1.6, 1.3, 1.1, 0.9, ...NOISE])).toBeUndefined();
  expect(rank(NOISE)).toBeUndefined();
  expect(rank([9, 8, 7, 6])).toBeUndefined();
});
