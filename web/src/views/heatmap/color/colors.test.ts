import { expect, test } from 'vitest';
import { DARK, inkOn, LIGHT, luminance, type Rgb, rgbOf, sampleRamp } from './colors';

/** CIE L*, in which equal steps look equal. */
function lightness(color: number): number {
  return 116 * Math.cbrt(luminance(rgbOf(color))) - 16;
}

function steps(ramp: readonly number[]): number[] {
  return ramp.slice(1).map((color, k) => lightness(color) - lightness(ramp[k] ?? 0));
}

function contrastWithInk(color: Rgb): number {
  return inkOn(color) === '#000' ? (luminance(color) + 0.05) / 0.05 : 1.05 / (luminance(color) + 0.05);
}

test('magnitudes grow lighter in even steps', () => {
  const rises = steps(DARK.magnitude);
  expect(Math.min(...rises)).toBeGreaterThan(0.8 * Math.max(...rises));
});

test.each([
  ['dark', DARK],
  ['light', LIGHT],
])('in the %s theme, signs are blue and amber, equally loud, and always legible', (_, palette) => {
  for (let k = 0; k < 4; k++) {
    const negative = palette.signed[k] ?? 0;
    const positive = palette.signed[8 - k] ?? 0;
    expect(rgbOf(negative)[2]).toBeGreaterThan(rgbOf(negative)[0]);
    expect(rgbOf(positive)[0]).toBeGreaterThan(rgbOf(positive)[2]);
    expect(Math.abs(lightness(negative) - lightness(positive))).toBeLessThan(3);
  }
  expect(palette.zero).toBe(palette.signed[4]);
  for (let share = 0; share <= 1; share += 1 / 128) {
    expect(contrastWithInk(sampleRamp(palette.signed, share))).toBeGreaterThan(4.5);
    expect(contrastWithInk(sampleRamp(palette.magnitude, share))).toBeGreaterThan(4.5);
  }
});
