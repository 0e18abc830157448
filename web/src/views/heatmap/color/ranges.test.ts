import { expect, test } from 'vitest';
import { Chance, forSeeds } from '../../../testing/chance';
import { CELL_LEVELS, type Patch } from '../data/patch';
import { Composer } from '../drawing/scene';
import { viewportOf } from '../geometry/camera';
import { anyCell, type Matrix, noise, patchOf, withValue } from '../testing';
import { AUTO as auto } from './modes';
import { Ranges } from './ranges';
import { type Coloring, legendTicks, SCALES, type Scale, shareOf } from './scale';
import type { Shading } from './shading';

const size = { rows: 128, cols: 128 };
const cells = { ...CELL_LEVELS, y: 0, x: 0 };
const coarse = { rowLevel: 3, colLevel: 3, y: 0, x: 0 };

function automatic(patch: Patch, shading: Shading, scale?: Scale): Coloring {
  return new Ranges().coloringOf(shading, { scale }, patch, [patch]);
}

function times(matrix: Matrix, factor: (row: number) => number): Matrix {
  return { ...matrix, at: (row, col) => matrix.at(row, col) * factor(row) };
}

test('a band twice as hot is at least a fifth of the ramp away, at any level and size of weights', () => {
  forSeeds(30, (chance) => {
    const sigma = chance.magnitude(1e-30, 1e30);
    const matrix = times(noise(chance, size), (row) => (row < 32 ? 2 * sigma : sigma));
    const range = automatic(
      patchOf(matrix, { ...cells, rowLevel: chance.below(6), colLevel: chance.below(6) }),
      auto.far,
    );
    expect(shareOf(range, 2 * sigma) - shareOf(range, sigma)).toBeGreaterThan(0.2);
  });
});

test('correlations of one sign are spread over the ramp, and mixed ones keep zero in its middle', () => {
  const shading = { ...auto.near, mayLeaveZero: true };
  const rising = (from: number): Matrix => ({ ...noise(new Chance(1), size), at: (row) => from + (0.1 * row) / 127 });
  expect(automatic(patchOf(rising(0.2), cells), shading)).toMatchObject({ ramp: 'magnitude', low: 0.2, high: 0.3 });
  expect(automatic(patchOf(rising(25), cells), shading)).toMatchObject({ low: 25, high: 25.1 });
  expect(shareOf(automatic(patchOf(rising(-0.02), cells), shading), 0)).toBe(0.5);
});

test('one wild value does not stretch a range', () => {
  forSeeds(20, (chance) => {
    const matrix = noise(chance, size);
    const wild = withValue(matrix, anyCell(chance, size), 1e20);
    for (const shading of [auto.far, auto.near]) {
      for (const key of [cells, coarse]) {
        const calm = automatic(patchOf(matrix, key), shading);
        expect(automatic(patchOf(wild, key), shading).high).toBeLessThan(calm.high * 1.3);
      }
    }
  });
});

test('even noise is not blown up into a pattern', () => {
  const { low, high } = automatic(
    patchOf(noise(new Chance(1), size), { ...cells, rowLevel: 5, colLevel: 5 }),
    auto.far,
  );
  expect(high / low).toBeGreaterThan(2);
});

test.each([
  [0, 1],
  [Number.NaN, 1],
  [7, 1],
  [-1.7e308, 2 ** 1023],
  [1e-300, 2 ** -997],
])('a matrix of %d has a legend of distinct, finite numbers', (value, scale) => {
  const patch = patchOf({ rows: 4, cols: 4, at: () => value }, cells, scale);
  for (const shading of [auto.far, auto.near]) {
    for (const kind of SCALES) {
      const ticks = legendTicks(automatic(patch, shading, kind));
      expect(ticks.every(Number.isFinite)).toBe(true);
      expect(ticks).toEqual([...new Set(ticks)].sort((a, b) => a - b));
    }
  }
});

test('RMS turns into signed values once cells can be made out and have arrived', () => {
  const matrix = noise(new Chance(1), size);
  const composer = new Composer(7);
  const shadingAt = (scale: number, keys: (typeof cells)[]) => {
    const view = viewportOf({ row: 64, col: 64, scale }, { ...size, width: 100, height: 100 });
    const patches = keys.map((key) => patchOf(matrix, key));
    return composer.compose(view, { values: patches, shadings: auto, wishes: {} }).shading;
  };
  expect(shadingAt(8, [coarse])).toBe(auto.far);
  expect(shadingAt(8, [coarse, cells])).toBe(auto.near);
  expect(shadingAt(1, [coarse, cells])).toBe(auto.far);
});
