import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { blockSize, patchCells, sameLevels } from '../data/patch';
import { anyCamera, anyStage, blankPatch } from '../testing';
import { area, cellBox, contains, intersect } from './box';
import { FITTED, viewportOf, visibleBox } from './camera';
import { chartLevelsOf, keysAround, keysIn, keysOver, levelsOf, mosaicOf, wantedKeys } from './levels';

const INDEX_LEVEL = 7;
const plot = { width: 900, height: 700 };

test('rows and columns have levels of their own', () => {
  const embedding = viewportOf(FITTED, { rows: 50257, cols: 768, ...plot });
  expect(levelsOf(embedding, INDEX_LEVEL)).toEqual({ rowLevel: 7, colLevel: 0 });
  const bias = viewportOf(FITTED, { rows: 1, cols: 3072, ...plot });
  expect(levelsOf(bias, INDEX_LEVEL)).toEqual({ rowLevel: 0, colLevel: 2 });
  expect(chartLevelsOf(bias, INDEX_LEVEL)).toEqual({ rowLevel: 0, colLevel: 0 });
});

test('the index answers for a long vector', () => {
  const vector = viewportOf(FITTED, { rows: 1, cols: 2 ** 24, ...plot });
  expect(levelsOf(vector, INDEX_LEVEL)).toEqual({ rowLevel: INDEX_LEVEL, colLevel: 15 });
});

test('a block takes at least one pixel, and under two unless it is a single row', () => {
  forSeeds(500, (chance) => {
    const stage = { ...anyStage(chance), rows: 2 + chance.below(1e6) };
    const view = viewportOf(anyCamera(chance, stage), stage);
    const block = blockSize(levelsOf(view, INDEX_LEVEL));
    expect(block.rows * view.rows.scale).toBeGreaterThanOrEqual(1);
    expect(block.cols * view.cols.scale).toBeGreaterThanOrEqual(1);
    expect(block.rows === 1 || block.rows * view.rows.scale < 2).toBe(true);
  });
});

test("a view's patches cover it exactly, and none lies outside it", () => {
  forSeeds(500, (chance) => {
    const stage = anyStage(chance);
    const view = viewportOf(anyCamera(chance, stage), stage);
    const visible = visibleBox(view);
    const keys = keysOver(visible, levelsOf(view, INDEX_LEVEL));
    const areas = keys.map((key) => area(intersect(patchCells(key, stage), visible)));
    expect(Math.min(...areas)).toBeGreaterThan(0);
    expect(areas.reduce((sum, each) => sum + each) / area(visible)).toBeCloseTo(1, 9);
  });
});

test('a large matrix is asked for from the index first', () => {
  const stage = { rows: 50257, cols: 768, ...plot };
  const keys = wantedKeys(viewportOf({ row: 30000, col: 300, scale: 64 }, stage), stage, INDEX_LEVEL);
  expect(keys[0]).toMatchObject({ rowLevel: 7, colLevel: 7 });
  expect(keys.at(-1)).toEqual({ rowLevel: 0, colLevel: 0, y: 117, x: 1 });
});

test('whatever has arrived, each cell is drawn from its own patch if that is there, and else from a stand-in', () => {
  forSeeds(300, (chance) => {
    const stage = anyStage(chance);
    const view = viewportOf(anyCamera(chance, stage), stage);
    const levels = levelsOf(view, INDEX_LEVEL);
    const earlier = viewportOf(anyCamera(chance, stage), stage);
    const patches = [...wantedKeys(view, stage, INDEX_LEVEL), ...wantedKeys(earlier, stage, INDEX_LEVEL)]
      .filter(() => chance.unit() < 0.6)
      .map((key) => blankPatch(stage, key));
    const { top, left, bottom, right } = visibleBox(view);
    const cell = cellBox({
      row: Math.floor(chance.between(top, bottom)),
      col: Math.floor(chance.between(left, right)),
    });

    const holders = patches.filter((patch) => contains(patch.cells, cell));
    const drawn = mosaicOf(view, levels, patches).layers.findLast((layer) => area(intersect(layer.cells, cell)) > 0);
    expect(drawn !== undefined).toBe(holders.length > 0);
    expect(drawn !== undefined && sameLevels(drawn.patch, levels)).toBe(
      holders.some((each) => sameLevels(each, levels)),
    );
  });
});

test('the patches around a view touch its own, and lie within the matrix', () => {
  expect(keysAround(viewportOf(FITTED, { rows: 4096, cols: 4096, ...plot }), INDEX_LEVEL)).toEqual([]);
  let found = 0;
  forSeeds(200, (chance) => {
    const stage = anyStage(chance);
    const view = viewportOf(anyCamera(chance, stage), stage);
    const own = keysIn(view, INDEX_LEVEL);
    for (const key of keysAround(view, INDEX_LEVEL)) {
      found++;
      expect(Math.min(...own.map(({ x, y }) => Math.max(Math.abs(x - key.x), Math.abs(y - key.y))))).toBe(1);
      expect(area(patchCells(key, stage))).toBeGreaterThan(0);
    }
  });
  expect(found).toBeGreaterThan(100);
});
