import { expect, test } from 'vitest';
import { patchOf } from '../testing';
import { type Chart, chartOf, heightOf } from './chart';

function chartOfValues(values: number[], colLevel = 0, scale = 1): Chart {
  const vector = { rows: 1, cols: values.length, at: (_: number, col: number) => values[col] ?? 0 };
  const patch = patchOf(vector, { rowLevel: 0, colLevel, y: 0, x: 0 }, scale);
  const chart = chartOf([{ patch, cells: patch.cells }], 500);
  if (!chart) {
    throw new Error('There is no chart.');
  }
  return chart;
}

test('a chart spans its finite values and zero', () => {
  const chart = chartOfValues([2, Number.NaN, 5, Number.POSITIVE_INFINITY]);
  expect(chart.samples.map((sample) => sample.cells.left)).toEqual([0, 2]);
  expect(chart.range).toEqual({ low: 0, high: 5 });
});

test('a block stands at its signed extreme', () => {
  expect(chartOfValues([1, -3, Number.NaN, 2, 4], 1).samples).toMatchObject([
    { cells: { left: 0, right: 2 }, value: -3 },
    { cells: { left: 2, right: 4 }, value: 2 },
    { cells: { left: 4, right: 5 }, value: 4 },
  ]);
});

test.each([
  [0, 1],
  [3, 1],
  [1.7e308, 2 ** 1023],
])('values of ±%d are drawn about the middle', (value, scale) => {
  const chart = chartOfValues([value, -value], 0, scale);
  expect(heightOf(chart, 0)).toBeCloseTo((chart.top + chart.bottom) / 2);
  expect(heightOf(chart, chart.range.high)).toBeCloseTo(chart.top + 2);
});
