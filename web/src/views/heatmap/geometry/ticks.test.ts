import { expect, test } from 'vitest';
import type { Band } from '../../../api/types';
import { forSeeds } from '../../../testing/chance';
import { anyCamera, anyStage } from '../testing';
import { pixelAt, viewportOf } from './camera';
import { bandsAt, partsOf, roundValues, sidesOf, ticksOf, unitsOf } from './ticks';

const qkv: Band[] = ['q', 'k', 'v'].map((label, k) => {
  return { label, start: 768 * k, length: 768, unit: 'head', unitLength: 64 };
});

test('ticks are whole cells, within the plot, and never crowded', () => {
  forSeeds(500, (chance) => {
    const stage = anyStage(chance);
    const track = viewportOf(anyCamera(chance, stage), stage).rows;
    let last = Number.NEGATIVE_INFINITY;
    for (const tick of ticksOf(track, 40)) {
      const pixel = pixelAt(track, tick + 0.5);
      expect(Number.isInteger(tick) && tick >= 0 && tick < stage.rows).toBe(true);
      expect(pixel).toBeGreaterThanOrEqual(Math.max(last + 40, 0) - 1e-6);
      expect(pixel).toBeLessThanOrEqual(stage.height + 1e-6);
      last = pixel;
    }
  });
});

test('ticks are round', () => {
  expect(ticksOf({ cells: 50257, pixels: 200, centre: 50257 / 2, scale: 200 / 50257 }, 40)).toEqual([0, 20000, 40000]);
  expect(roundValues(-0.7, 1.2, 4)).toEqual([-0.5, 0, 0.5, 1]);
});

test('a chart has a few finite ticks even at the limits of a double', () => {
  expect(roundValues(-1.7e308, 1.7e308, 4).map((tick) => tick.toPrecision(2))).toEqual([
    '-1.0e+308',
    '0.0',
    '1.0e+308',
  ]);
  expect(roundValues(0, Number.MIN_VALUE, 4)).toEqual([0]);
});

test('heads are counted from the start of their part', () => {
  expect(bandsAt(qkv, 768 + 3 * 64 + 63)).toEqual(['k', 'head 3']);
  expect(partsOf(qkv).map((part) => part.labels[0])).toEqual(['q', 'k', 'v']);
  const acrossTheSeam = { cells: 2304, pixels: 400, centre: 768, scale: 2 };
  expect(unitsOf(qkv, acrossTheSeam, 10).map((unit) => unit.labels[0])).toEqual([
    'head 10',
    'head 11',
    'head 0',
    'head 1',
  ]);
});

test('the title of a banded axis says what its units are', () => {
  const axes = [
    { meaning: 'in', bands: [] },
    { meaning: 'out', bands: qkv },
  ];
  const { cols } = sidesOf([768, 2304], axes, { matrices: 1, rows: 768, cols: 2304, rowAxis: 0, colAxis: 1 });
  expect(cols).toEqual({ title: 'out, by head', bands: qkv });
});

test('heads too narrow to see are left out', () => {
  expect(unitsOf(qkv, { cells: 2304, pixels: 230, centre: 1152, scale: 0.1 }, 10)).toEqual([]);
});

test("a kernel's columns are banded by input channel", () => {
  const axes = ['out', 'in', 'y', 'x'].map((meaning) => ({ meaning, bands: [] }));
  const { rows, cols } = sidesOf([64, 3, 7, 7], axes, { matrices: 1, rows: 64, cols: 147, rowAxis: 0, colAxis: 1 });
  expect([rows.title, cols.title]).toEqual(['out', 'in × y × x']);
  expect(bandsAt(cols.bands, 98)).toEqual(['in 2']);
});

test('axes without a meaning are numbered, and the one row of a vector is no axis', () => {
  const { rows, cols } = sidesOf([10], [], { matrices: 1, rows: 1, cols: 10, rowAxis: 0, colAxis: 0 });
  expect([rows.title, cols.title]).toEqual(['', 'axis 0']);
});
