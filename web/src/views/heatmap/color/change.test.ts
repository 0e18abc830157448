import { expect, test } from 'vitest';
import { blockOf, Channel } from '../data/patch';
import { relativePatch } from '../data/relative';
import { patchOf, withValue } from '../testing';
import { shadingsOf } from './change';
import { DARK, LIGHT, rgbOf } from './colors';
import { AUTO, modes } from './modes';
import { robustLimits } from './ranges';
import { type Coloring, shadeOf } from './scale';

/** Each pair of values is one block. */
function blocksOf(values: number[], scale = 1) {
  const matrix = { rows: 1, cols: values.length, at: (_: number, col: number) => values[col] ?? 0 };
  return patchOf(matrix, { rowLevel: 0, colLevel: 1, y: 0, x: 0 }, scale);
}

test('from afar, a change is dark, cyan, red or grey by its direction, in both themes', () => {
  const { tone } = shadingsOf(AUTO, true).far;
  const coloring: Coloring = { ramp: 'magnitude', scale: 'linear', low: 0, high: 1, magnitudes: true, tone };
  const patch = blocksOf([0, 0, 1, 1, -1, -1, 1, -1]);
  for (const palette of [DARK, LIGHT]) {
    const colors = [0, 1, 2, 3].map((block) => shadeOf(coloring, palette, patch, block, Channel.rms));
    expect(colors).toEqual([0x1e1f21, 0x4fdcf0, 0xff7566, 0xc8ccd2].map(rgbOf));
  }
});

test('the range of a sparse edit is that of the few values that changed', () => {
  const edited = withValue({ rows: 256, cols: 256, at: () => 0 }, { row: 77, col: 130 }, -2e-5);
  const patches = [patchOf(edited, { rowLevel: 0, colLevel: 0, y: 0, x: 0 })];
  expect(robustLimits(patches, shadingsOf(AUTO, true).near, 'linear').high).toBe(2e-5);
});

test('only figures of the change itself take its colours', () => {
  const plain = modes.all.value.filter((mode) => !mode.opens && !shadingsOf(mode, true).far.tone);
  expect(plain.map(({ id }) => id)).toEqual(['sparsity', 'scales']);
  expect(shadingsOf(AUTO, false)).toBe(AUTO);
});

test('a relative change is in units of each block of A, and stays finite where A is zero', () => {
  const change = blocksOf([-3, -3, 0, 0, 1e-3, 0, Number.NaN, 2], 4);
  const relative = relativePatch(change, blocksOf([6, -6, 0, 0, 0, 0, 1, 1], 16));
  const [halved, still, grown, damaged] = [0, 1, 2, 3].map((block) => blockOf(relative, block));
  expect(halved).toMatchObject({ rms: 0.5, mean: -0.5, extreme: -0.5 });
  expect(still).toMatchObject({ rms: 0, mean: 0 });
  expect(grown?.rms).toBeGreaterThan(1e20);
  expect(grown?.extreme).toBeLessThan(Number.POSITIVE_INFINITY);
  expect(damaged).toMatchObject({ rms: 2, nonFinite: 1 });
});
