import { expect, test } from 'vitest';
import type { Face } from '../../api/types';
import { type Patch, patchCells } from '../../views/heatmap/data/patch';
import { area, intersect } from '../../views/heatmap/geometry/box';
import { piecesOf } from './mosaic';
import { placementOf, type Screen } from './placement';
import { Budget, blocksIn, keysFor, levelsFor, MOST_BLOCKS, MOST_VALUES, valuesFor } from './plan';
import { Shelves } from './shelves';
import { facing, present, screenAt, wall } from './testing';

const INDEX_LEVEL = 7;

function planOf(face: Face, screen: Screen) {
  const placement = present(placementOf(face, screen));
  return { placement, levels: levelsFor(placement.view, INDEX_LEVEL) };
}

test('levels follow the screen, and a long vector comes from the index', () => {
  const levelsAt = (face: Face, distance: number) => planOf(face, facing(0, 0, distance)).levels;
  expect(levelsAt(wall(4096, 4096), 100)).toEqual({ rowLevel: 0, colLevel: 0 });
  expect(levelsAt(wall(4096, 4096), 5000)).toEqual({ rowLevel: 4, colLevel: 4 });
  expect(levelsAt(wall(1, 1e6), 500)).toEqual({ rowLevel: 0, colLevel: 1 });
  expect(levelsAt(wall(1, 1e6), 1e6)).toEqual({ rowLevel: INDEX_LEVEL, colLevel: 12 });
});

test('a face that recedes to the horizon is covered once, by few patches', () => {
  const face = wall(256_000, 4096);
  const { placement, levels } = planOf(face, screenAt({ x: 2000, y: -1000, z: 10 }, { x: 2000, y: -1012, z: 0 }));
  const patches = keysFor(placement, levels).map((key) => ({ ...key, cells: patchCells(key, face) }) as Patch);
  const pieces = piecesOf(placement.visible, patches);
  expect(placement.visible.bottom).toBe(256_000);
  expect(patches.length).toBeLessThan(80);
  expect(pieces[0]?.patch).toMatchObject({ rowLevel: 0, colLevel: 0 });
  expect(pieces.reduce((sum, { cells }) => sum + area(cells), 0)).toBe(area(placement.visible));
  expect(pieces.filter((a) => pieces.some((b) => a !== b && area(intersect(a.cells, b.cells)) > 0))).toEqual([]);
});

test('faces beyond the budget fall back on the index, and then on their overviews', () => {
  const face = wall(8192, 8192);
  const { placement, levels } = planOf(face, facing(4096, 4096, 8192));
  const budget = new Budget();
  const grants = Array.from({ length: 1000 }, (_, k) => budget.grant(`${k}`, placement, levels, INDEX_LEVEL));
  expect([0, 3, 4, 999].map((k) => grants[k]?.[0]?.rowLevel)).toEqual([5, 5, INDEX_LEVEL, undefined]);
  expect(grants.flat().reduce((sum, key) => sum + blocksIn(key, face), 0)).toBeLessThanOrEqual(MOST_BLOCKS);
  expect(grants.flat().reduce((sum, key) => sum + valuesFor(key, face, INDEX_LEVEL), 0)).toBe(MOST_VALUES);
  expect(budget.grant('0', placement, levels, INDEX_LEVEL)).toEqual(grants[0]);
});

test('shelves fill half their square, without overlaps', () => {
  const shelves = new Shelves(2048);
  const boxes = Array.from({ length: 600 }, (_, k) => [1 + ((k * 97) % 256), 1 + ((k * 61) % 256)] as const).flatMap(
    ([width, height]) => {
      const slot = shelves.take(width, height);
      return slot ? { top: slot.y, left: slot.x, bottom: slot.y + height, right: slot.x + width } : [];
    },
  );
  expect(boxes.reduce((sum, box) => sum + area(box), 0)).toBeGreaterThan(MOST_BLOCKS);
  expect(Math.max(...boxes.flatMap(({ bottom, right }) => [bottom, right]))).toBeLessThanOrEqual(2048);
  expect(boxes.filter((a) => boxes.some((b) => a !== b && area(intersect(a, b)) > 0))).toEqual([]);
});
