import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { type Coloring, coloringWithin, legendTicks, SCALES, shareOf } from './scale';

function sharesOf(coloring: Coloring, figures: number[]): number[] {
  return figures.map((figure) => Number(shareOf(coloring, figure).toFixed(4)));
}

const signed = (low: number, high: number) => ({ low, high, magnitudes: false });

test('the signed ramp has zero in its middle, however lopsided the range', () => {
  expect(sharesOf(coloringWithin(signed(-2, 2), 'linear', true), [-9, -1, 0, 1, 9])).toEqual([0, 0.25, 0.5, 0.75, 1]);
  expect(sharesOf(coloringWithin(signed(-1, 4), 'linear', true), [-2, -0.5, 0, 2])).toEqual([0, 0.25, 0.5, 0.75]);
});

test('a range on one side of zero is stretched over the whole ramp of magnitudes', () => {
  const coloring = coloringWithin(signed(-3, -1), 'linear', true);
  expect(coloring.ramp).toBe('magnitude');
  expect(sharesOf(coloring, [-4, -2, -1, 2])).toEqual([0, 0.5, 1, 1]);
});

test('a range of magnitudes holds signed values of that size, and a signed range their magnitudes', () => {
  expect(coloringWithin({ low: 1, high: 4, magnitudes: true }, 'linear', true)).toMatchObject({ low: -4, high: 4 });
  expect(coloringWithin(signed(-4, 1), 'linear', false)).toMatchObject({ low: 0, high: 4 });
  expect(sharesOf(coloringWithin(signed(-100, 100), 'log', true), [-10, 1, 10, 100])).toEqual([0.5, 0, 0.5, 1]);
});

test('a symmetric-log scale keeps signs, and gives a hundredth of its end a visible colour', () => {
  // ln 2 ÷ ln 101 = 0.1502, and ln 11 ÷ ln 101 = 0.5196.
  const coloring = coloringWithin(signed(-100, 100), 'symlog', true);
  expect(sharesOf(coloring, [-100, -1, 0, 1, 10])).toEqual([0, 0.4249, 0.5, 0.5751, 0.7598]);
  expect(legendTicks(coloring)).toEqual([-100, -10, 0, 10, 100]);
});

test('outliers begin well away from the colour of zero, and nothing smaller has any', () => {
  const coloring: Coloring = { ...signed(4, 16), ramp: 'signed', scale: 'log' };
  expect(sharesOf(coloring, [-16, -4, -3.9, 3.9, 4, 8])).toEqual([0, 0.25, 0.5, 0.5, 0.75, 0.875]);
});

test('a larger value is never lower on the ramp, whatever the range and scale', () => {
  forSeeds(200, (chance) => {
    const size = chance.magnitude(1e-300, 1e300);
    const low = chance.between(-1, 1) * size;
    const limits = signed(low, low + chance.magnitude(0.01, 2) * size);
    for (const scale of SCALES) {
      const coloring = coloringWithin(limits, scale, chance.unit() < 0.5);
      const least = coloring.magnitudes ? 0.001 : -4;
      const figures = Array.from({ length: 20 }, () => chance.between(least, 4) * size).sort((a, b) => a - b);
      const shares = figures.map((figure) => shareOf(coloring, figure));
      expect(shares).toEqual(shares.toSorted((a, b) => a - b));
      expect(sharesOf(coloring, [coloring.low, coloring.high])).toEqual([0, 1]);
    }
  });
});
