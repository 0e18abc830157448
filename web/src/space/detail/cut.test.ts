import { expect, test } from 'vitest';
import { Lens } from '../camera/lens';
import { HALF_HEIGHT } from '../camera/pose';
import { type Cutting, cutScene, INSTANCE_BUDGET } from './cut';
import { Sight } from './sight';
import { squares } from './testing';

const bounds = { min: { x: 0, y: 0, z: 0 }, max: { x: 1, y: 1, z: 0 } };

/** The unit square from the front, at so many pixels a side, in a picture of 800 × 800. */
function seenAt(pixels: number, more: Partial<Cutting> = {}) {
  const pose = { target: { x: 0.5, y: 0.5, z: 0 }, distance: 400 / HALF_HEIGHT / pixels, yaw: 0, pitch: 0 };
  const lens = new Lens(pose, { width: 800, height: 800, orthographic: true }, bounds);
  const none = new Set<string>();
  const usual = { grain: 20, contentsOf: squares(4), forced: none, wereOpen: none };
  return { lens, ...cutScene({ lens, emphasisOf: () => 'plain', ...usual, ...more }) };
}

test('solids open when those inside would have their grain, and close a little later', () => {
  expect(seenAt(319).closed).toHaveLength(16);
  const near = seenAt(321);
  expect(near.closed).toHaveLength(256);
  const wereOpen = new Set(near.opened.map(({ solid }) => solid.id));
  expect(seenAt(300, { wereOpen }).closed).toHaveLength(256);
  expect(seenAt(260, { wereOpen }).closed).toHaveLength(16);
});

test('what is drawn depends on the screen, however deep the scene goes', () => {
  for (const depth of [1, 5, 10]) {
    const { closed, wanted, limited } = seenAt(400 * 4 ** depth);
    expect(new Set(closed.map((seen) => seen.depth))).toEqual(new Set([depth + 1]));
    // 32 squares of 25 pixels span the picture, and one more touches it on each side.
    expect(closed).toHaveLength(34 * 34);
    expect(wanted.length).toBeLessThan(200);
    expect(limited).toBe(false);
  }
});

test('the budget leaves solids closed, and leaves no hole', () => {
  const { closed, opened, limited } = seenAt(800, { grain: 0.01 });
  expect(limited).toBe(true);
  expect(closed.length + 5 * opened.length).toBeLessThanOrEqual(INSTANCE_BUDGET);
  expect(closed.reduce((area, { solid }) => area + (solid.max.x - solid.min.x) ** 2, 0)).toBeCloseTo(1, 9);
});

test('the way to the selection is open from afar, and a hidden solid is neither drawn nor loaded', () => {
  const forced = new Set(['/3', '/3/7', '/5']);
  const { closed, wanted } = seenAt(50, { forced, emphasisOf: ({ id }) => (id === '/5' ? 'hidden' : 'plain') });
  expect(closed).toHaveLength(14 + 15 + 16);
  expect(wanted.map(({ id }) => id)).toEqual(['', '/3', '/3/7']);
});

test('a pixel finds the square under it', () => {
  const { lens, ...cut } = seenAt(640);
  const sight = new Sight(cut, lens, 'z');
  // The square begins 80 pixels in, and y runs up.
  expect(sight.solidAt({ x: 80 + 160 + 2.5 * 40, y: 720 - 2 * 160 - 1.5 * 40 })?.address).toBe('/9/6');
  expect(sight.solidAt({ x: 70, y: 400 })).toBeUndefined();
});
