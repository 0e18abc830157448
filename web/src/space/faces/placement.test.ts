import { expect, test } from 'vitest';
import type { Solid } from '../../api/types';
import { meet, pixelOf, placementOf, turnedToEye } from './placement';
import { facing, present, screenAt, wall } from './testing';

test('a cell at row 250,000 lands on its pixel', () => {
  const screen = facing(250_000.5, 100.5, 5);
  const { plane, visible, view, pixels } = present(placementOf(wall(256_000, 4096), screen));
  expect(visible).toEqual({ top: 249_995, left: 95, bottom: 250_006, right: 106 });
  expect([view.rows.scale, view.cols.scale, pixels]).toEqual([100, 100, 1e6].map((each) => expect.closeTo(each, 2)));
  const corner = pixelOf(plane.at({ row: 250_001, col: 100 }), screen);
  expect(corner).toEqual({ x: expect.closeTo(450, 4), y: expect.closeTo(550, 4) });
});

test('only what is in the window and before the camera is placed', () => {
  const strip = { ...wall(1024, 64), window: { row: 256, col: 0, rows: 128, cols: 64 } };
  expect(placementOf(strip, facing(300, 32, 5000))?.visible).toEqual({ top: 256, left: 0, bottom: 384, right: 64 });
  expect(placementOf(strip, facing(10, 32, 20))).toBeUndefined();
  expect(placementOf(wall(0, 64), facing(0, 32, 20))).toBeUndefined();
  expect(placementOf(wall(64, 64), screenAt({ x: 0, y: 0, z: 9 }, { x: 0, y: 0, z: 99 }))).toBeUndefined();
});

test('a ray finds its cell on a transposed face', () => {
  const face = { ...wall(10, 20), down: { x: 5, y: 0, z: 0 }, across: { x: 0, y: 0, z: 40 } };
  expect(meet(face, { x: 1, y: 3, z: 7 }, { x: 0, y: -1, z: 0 })).toEqual({
    place: { row: expect.closeTo(2), col: expect.closeTo(3.5) },
    steps: 3,
  });
});

test('a slab shows its face on the side of the camera', () => {
  const slab = { form: 'block', min: { x: 0, y: -4, z: -1 }, max: { x: 4, y: 0, z: 0 } } as Solid;
  const depthFrom = (z: number) => turnedToEye(slab, wall(4, 4), () => ({ x: 0, y: 0, z })).origin.z;
  expect([depthFrom(1), depthFrom(-1)]).toEqual([0, -1]);
});
