import { expect, test } from 'vitest';
import { forSeeds } from '../../testing/chance';
import { countTicks, heightOf, octaveChart, roundTicks, signedChart } from './bars';

const read = (label: string): number => Number(label.replace('−', '-'));

test('ticks are round', () => {
  expect(roundTicks(-0.47, 0.52, 7).map(({ label }) => label)).toEqual(['−0.4', '−0.2', '0', '0.2', '0.4']);
  expect(roundTicks(3, 3, 7)).toEqual([]);
});

test('every label of a signed histogram stands where its value falls', () => {
  forSeeds(1000, (chance) => {
    const width = chance.magnitude(1e-200, 1e200);
    const start = width * chance.normal() * chance.magnitude(1, 1e9);
    const { ticks } = signedChart({ start, width, counts: Array(64).fill(1), below: 0, above: 0 });
    expect(ticks.length).toBeGreaterThan(0);
    for (const { at, label } of ticks) {
      expect(Math.abs(at - 0.5)).toBeLessThan(0.5001);
      expect((read(label) - start) / width / 64).toBeCloseTo(at, 3);
    }
  });
});

test('a histogram over the whole of float64 has finite labels', () => {
  const { ticks, bars } = signedChart({ start: -1.6e308, width: 0.8e308, counts: [1, 0, 0, 1], below: 0, above: 0 });
  expect(ticks.map(({ label }) => label)).toEqual(['−1e308', '0', '1e308']);
  expect(bars.map(({ tone }) => tone)).toEqual(['negative', 'negative', 'positive', 'positive']);
  expect(bars[3]?.range).toBe('8e307 to 1.6e308');
  const beyond = signedChart({ start: 0, width: 1e308, counts: [1, 1], below: 0, above: 0 });
  expect(beyond.ticks.at(-1)?.label).toBe('1e308');
});

test('a magnitude is placed on the bar that counts it', () => {
  forSeeds(300, (chance) => {
    const top = chance.below(200) - 100;
    const counts = Array.from({ length: 16 }, (_, k) => 100 + k);
    const { bars, place, ticks } = octaveChart({ top, counts, smaller: 2, zero: 1 });
    const countAt = (value: number) => bars[Math.floor(place(value) * bars.length)]?.count;
    const k = chance.below(16);
    expect(countAt(-(2 ** (top - k)) * chance.between(1.01, 1.99))).toBe(100 + k);
    expect(countAt(2 ** (top - 16) * chance.unit())).toBe(2);
    expect(countAt(0)).toBe(1);
    expect(ticks.length).toBeGreaterThan(3);
    for (const { at, label } of ticks) {
      expect(place(read(label))).toBeCloseTo(at);
    }
  });
});

test('on the log scale one value shows beside a billion', () => {
  expect(heightOf(1, 1e9, 'log')).toBeGreaterThan(0.03);
  expect([heightOf(0, 1e9, 'log'), heightOf(1e9, 1e9, 'log')]).toEqual([0, 1]);
});

test('counts are labelled in whole numbers', () => {
  const labels = (...given: Parameters<typeof countTicks>) => countTicks(...given).map(({ label }) => label);
  expect(labels(1, 'linear')).toEqual(['0', '1']);
  expect(labels(70_000, 'linear')).toEqual(['0', '20K', '40K', '60K']);
  expect(labels(3e6, 'log')).toEqual(['1', '100', '10K', '1M']);
});
