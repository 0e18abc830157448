import { Vector3 } from 'three';
import { describe, expect, test } from 'vitest';
import { cornersOf, type Pixel, rectAround } from '../geometry';
import { Lens } from './lens';
import { fitting, focusedOn, formatPose, type Pose, panned, parsePose, partWay, zoomed } from './pose';

const bounds = { min: { x: 0, y: 0, z: 0 }, max: { x: 9000, y: 300, z: 250_000 } };
const bearing = { yaw: 0.4, pitch: 0.7 };
const spot = { x: 700.5, y: 300, z: 249_999.5 };

function expectAt(actual: Pixel | undefined, expected: Pixel | undefined, digits = 3): void {
  expect(actual?.x).toBeCloseTo(expected?.x ?? Number.NaN, digits);
  expect(actual?.y).toBeCloseTo(expected?.y ?? Number.NaN, digits);
}

describe.each([false, true])('orthographic: %s', (orthographic) => {
  const screen = { width: 900, height: 600, orthographic };
  const home = fitting(cornersOf(bounds), bearing, screen, { x: 50, y: 30 });
  const lensOf = (pose: Pose) => new Lens(pose, screen, bounds);

  test('a fit keeps its margins and touches them', () => {
    const { left, top, right, bottom } = rectAround(lensOf(home).outlineOf(bounds));
    expect(Math.min(left - 50, 850 - right, top - 30, 570 - bottom)).toBeCloseTo(0, 6);
  });

  test('points land where three.js draws them, between its planes, and rays lead back to them', () => {
    const lens = lensOf(home);
    for (const corner of cornersOf(bounds)) {
      const point = new Vector3().copy(corner);
      const { x, y, z } = point.clone().project(lens.camera);
      const pixel = { x: (x + 1) * 450, y: (1 - y) * 300 };
      expectAt(lens.project(corner), pixel);
      expect(Math.abs(z)).toBeLessThan(1);
      expect(lens.rayAt(pixel).distanceToPoint(point)).toBeLessThan(1e-6);
    }
  });

  test('a value at row 250,000 stays under the pointer from the whole model down to itself, and in a link', () => {
    const pixel = lensOf(home).project(spot);
    let pose = home;
    while (lensOf(pose).scaleAt(spot) < 200) {
      pose = zoomed(focusedOn(pose, spot, screen), 0.5, spot);
      expectAt(lensOf(pose).project(spot), pixel);
      expect(Math.abs(new Vector3().copy(spot).project(lensOf(pose).camera).z)).toBeLessThan(1);
    }
    expectAt(lensOf(parsePose(formatPose(pose)) ?? home).project(spot), pixel, 0);
  });

  test('what is gripped follows a pan', () => {
    const { x = 0, y = 0 } = lensOf(home).project(spot) ?? {};
    const pose = panned(focusedOn(home, spot, screen), { x: 30, y: -20 }, screen);
    expectAt(lensOf(pose).project(spot), { x: x + 30, y: y - 20 });
  });

  test('a scene of no size can be looked at', () => {
    for (const points of [[], [spot]]) {
      const pose = fitting(points, bearing, screen, { x: 50, y: 30 });
      expectAt(lensOf(pose).project(pose.target), { x: 450, y: 300 });
    }
  });
});

test('a flight ends at its goal, and turns the short way', () => {
  const from = { target: bounds.min, distance: 1e5, yaw: 3, pitch: 0 };
  const to = { target: spot, distance: 8, yaw: -3, pitch: 1 };
  expect(partWay(from, to, 1).target.z).toBeCloseTo(spot.z, 6);
  expect(partWay(from, to, 1).distance).toBeCloseTo(8, 6);
  expect(partWay(from, to, 0.5).yaw).toBeCloseTo(Math.PI, 6);
});

test.each(['', '1,2,3', '0,0,0,0,0,0', '0,0,0,-1,0,0', '0,x,0,1,0,0', '1e300,0,0,1,0,0'])('"%s" is no pose', (text) => {
  expect(parsePose(text)).toBeUndefined();
});
