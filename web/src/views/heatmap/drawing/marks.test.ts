import { expect, test } from 'vitest';
import { Chance, forSeeds } from '../../../testing/chance';
import { blockNumber, blockOf, keyAt, type PatchKey } from '../data/patch';
import { type Box, cellBox, contains, middle } from '../geometry/box';
import { FITTED, pointAt, reveal, type Viewport, viewportOf, visibleBox } from '../geometry/camera';
import { keysOver, levelsOf, mosaicOf } from '../geometry/levels';
import { anyCell, type Matrix, patchOf, withValue } from '../testing';
import { locate, type Mark, Marker, markAt } from './marks';

const flat: Matrix = { rows: 600, cols: 300, at: () => 1 };
const stage = { ...flat, width: 120, height: 100 };
const standIn: PatchKey = { rowLevel: 7, colLevel: 7, y: 0, x: 0 };

function marksOf(marker: Marker, matrix: Matrix, view: Viewport, arrived = (): boolean => true): Mark[] {
  const levels = levelsOf(view, 7);
  const keys = [standIn, ...keysOver(visibleBox(view), levels).filter(arrived)];
  const patches = keys.map((key) => patchOf(matrix, key));
  return marker.marksIn(mosaicOf(view, levels, patches).layers, view);
}

test.each([
  ['outlier', -50, 10],
  ['nonFinite', Number.NaN, 0],
] as const)('one %s value has one mark at any zoom, whichever patches have arrived', (kind, value, threshold) => {
  forSeeds(15, (chance) => {
    const cell = anyCell(chance, flat);
    const view = viewportOf(reveal({ ...FITTED, scale: chance.magnitude(0.1, 20) }, stage, cell), stage);
    const marks = marksOf(new Marker(kind, threshold), withValue(flat, cell, value), view, () => chance.unit() < 0.7);
    expect(marks.filter((mark) => contains(mark.cells, cellBox(cell)))).toHaveLength(marks.length);
    expect(marks.length).toBeGreaterThan(0);
  });
});

const lone = { row: 500, col: 7 };

/** The marked cells of a matrix with one lone NaN, and others in the given rows. */
function markedWith(isNaNRow: (row: number) => boolean): Box[] {
  const matrix = { ...flat, at: (row: number) => (isNaNRow(row) ? Number.NaN : 1) };
  const view = viewportOf(FITTED, { ...flat, width: 900, height: 700 });
  return marksOf(new Marker('nonFinite', 0), withValue(matrix, lone, Number.NaN), view).map((mark) => mark.cells);
}

test('a crowd of marks is thinned, and a lone one far from it stays', () => {
  const marked = markedWith((row) => row < 300 && row % 2 === 0);
  expect(marked.length).toBeGreaterThan(50);
  expect(marked.length).toBeLessThanOrEqual(200);
  expect(marked).toContainEqual(cellBox(lone));
});

test('a wide stretch of nothing but NaN needs no marks', () => {
  expect(markedWith((row) => row < 300)).toEqual([cellBox(lone)]);
});

test('of outliers too close together, the largest is marked', () => {
  const matrix = withValue(withValue(flat, { row: 12, col: 4 }, -90), { row: 20, col: 12 }, 50);
  const marks = marksOf(new Marker('outlier', 10), matrix, viewportOf(FITTED, stage));
  expect(marks.map((mark) => mark.weight)).toEqual([90]);
});

test('an outlier far beyond the threshold has a much larger ring than one just beyond it', () => {
  const matrix = withValue(withValue(flat, { row: 100, col: 50 }, 11), { row: 400, col: 200 }, -40);
  const [far, near] = marksOf(new Marker('outlier', 10), matrix, viewportOf(FITTED, stage));
  expect([far?.weight, near?.weight]).toEqual([40, 11]);
  expect(far?.radius).toBeGreaterThan(2 * (near?.radius ?? 0));
});

test('the pointer finds a mark from a few pixels away', () => {
  const view = viewportOf(FITTED, stage);
  const marks = marksOf(new Marker('outlier', 10), withValue(flat, { row: 300, col: 150 }, 50), view);
  const { x, y } = pointAt(view, middle(cellBox({ row: 300, col: 150 })));
  expect(markAt(marks, view, { x: x + 3, y: y - 3 })?.weight).toBe(50);
  expect(markAt(marks, view, { x: x + 16, y })).toBeUndefined();
});

test('a mark leads to the very value behind it, and not to a larger one in the next block', async () => {
  const chance = new Chance(1);
  const size = { rows: 5000, cols: 40 };
  for (let round = 0; round < 10; round++) {
    const cell = anyCell(chance, size);
    const key = keyAt({ rowLevel: chance.below(12), colLevel: chance.below(6) }, cell);
    const neighbour = { row: cell.row + 2 ** key.rowLevel, col: cell.col };
    const matrix = withValue(withValue({ ...flat, ...size }, cell, -50), neighbour, 99);
    const patch = patchOf(matrix, key);
    const { cells } = blockOf(patch, blockNumber(patch, cell));
    const mark: Mark = { kind: 'outlier', patch, cells, weight: 50, radius: 8 };
    expect(await locate(mark, async (finer) => patchOf(matrix, finer))).toEqual(cell);
  }
});
