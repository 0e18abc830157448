import { expect, test } from 'vitest';
import { clipLine, edgesOf, entryInto, hullOf, isWithin } from './geometry';

const box = { min: { x: 0, y: 0, z: 0 }, max: { x: 2, y: 3, z: 4 } };
const down = { x: 0, y: -1, z: 0 };

test('a ray enters a box before it, even a flat one, and none that it misses or starts in', () => {
  expect(entryInto(box, { x: 1, y: 10, z: 1 }, down)).toBe(7);
  expect(entryInto({ ...box, max: { ...box.max, y: 0 } }, { x: 1, y: 10, z: 1 }, down)).toBe(10);
  expect(entryInto(box, { x: 3, y: 10, z: 1 }, down)).toBeUndefined();
  expect(entryInto(box, { x: 1, y: 1, z: 1 }, down)).toBeUndefined();
  expect(entryInto(box, { x: 1, y: -1, z: 1 }, down)).toBeUndefined();
});

test('a box has four edges of each length', () => {
  const lengths = edgesOf(box).map(([a, b]) => b.x - a.x + (b.y - a.y) + (b.z - a.z));
  expect(lengths.sort()).toEqual([2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4]);
});

test('a line is cut to a rectangle', () => {
  const rect = { left: 0, top: 0, right: 8, bottom: 8 };
  expect(clipLine({ x: -4, y: 2 }, { x: 12, y: 6 }, rect)).toEqual([
    { x: 0, y: 3 },
    { x: 8, y: 5 },
  ]);
  expect(clipLine({ x: -4, y: 2 }, { x: -1, y: 6 }, rect)).toBeUndefined();
  expect(clipLine({ x: -4, y: 2 }, { x: 2, y: -4 }, rect)).toBeUndefined();
});

test('a hull leaves out inner points, and tells its inside from its outside', () => {
  const hull = hullOf([0, 4].flatMap((x) => [0, 4].map((y) => ({ x, y }))).concat({ x: 1, y: 2 }));
  expect(hull).toHaveLength(4);
  expect(isWithin(hull, { x: 3, y: 1 })).toBe(true);
  expect(isWithin(hull, { x: 5, y: 1 })).toBe(false);
});
