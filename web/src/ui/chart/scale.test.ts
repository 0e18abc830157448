import { expect, test } from 'vitest';
import { type Axis, formatRange, parseRange, type Range, rangeAround, Scale } from './scale';

function scaleOf(range: Range, more: Partial<Axis> = {}): Scale {
  return new Scale({ title: '', range, ...more }, 100, 600);
}

test.each<[Range, Partial<Axis>, string]>([
  [[-0.35, 0.35], {}, '−0.2 0 0.2'],
  [[1.000008, 1.000052], {}, '1.00001 1.00002 1.00003 1.00004 1.00005'],
  [[249_998.5, 250_001.5], { whole: true }, '249,999 250,000 250,001'],
  [[-0.5, 0.5], { whole: true }, '0'],
  [[5e-7, 20], { log: true }, '1e-6 1e-4 0.01 1'],
  [[0.9, 30], { log: true }, '1 2 5 10 20'],
  [[-1.7e308, 1.7e308], {}, '−1e308 0 1e308'],
])('the ticks of %j %j are %s', (range, more, labels) => {
  const ticks = scaleOf(range, more).ticks(100);
  expect(ticks.map(({ label }) => label).join(' ')).toBe(labels);
});

test('zooming keeps the value under the pointer, and panning stops at the limits', () => {
  const scale = scaleOf([1, 1e5], { log: true });
  expect(scaleOf(scale.zoomed(3, 300), { log: true }).pixel(100)).toBeCloseTo(300);
  const [low, high] = scale.confine([1e4, 1e6], [1, 1e5]);
  expect([Math.round(low), high]).toEqual([1000, 1e5]);
  expect(scale.confine([0.1, 1e7], [1, 1e5])).toEqual([1, 1e5]);
});

test('a range has room even around one value or none', () => {
  expect([rangeAround([]), rangeAround([0]), rangeAround([4, 4]), rangeAround([0, 4], true)]).toEqual([
    [-1, 1],
    [-1, 1],
    [2, 6],
    [2, 8],
  ]);
});

test('a range survives the URL, and nonsense there is ignored', () => {
  expect(parseRange(formatRange([130_000_000.25, 130_000_010.5]))).toEqual([130_000_000.25, 130_000_010.5]);
  expect(parseRange(formatRange([1.234e-9, 50], true), true)).toEqual([1.234e-9, 50]);
  expect(['all', '2,1', '1,Infinity', '0,1'].filter((text) => parseRange(text, true))).toEqual([]);
});
