import { expect, test } from 'vitest';
import { outsideParts } from './hidden';

test('only the rows of a hidden part of one expert are left out', () => {
  const shape = [2, 6, 4];
  const rows = Array.from({ length: 12 }, (_, k) => ({
    k,
    window: [
      { start: Math.floor(k / 6), length: 1 },
      { start: k % 6, length: 1 },
      { start: 0, length: 4 },
    ],
  }));
  const everyOtherRow = { address: '', first: 24, count: 24, start: 4, length: 4, period: 8 };
  const kept = outsideParts(rows, shape, [everyOtherRow]).map(({ k }) => k);
  expect(kept).toEqual([0, 1, 2, 3, 4, 5, 6, 8, 10]);
});
