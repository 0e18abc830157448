// Where the camera stands, and how it moves.
import type { Point } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { between, boxAround, centerOf, difference, dot, lengthOf, moved, type Pixel } from '../geometry';

/** The camera looks at a target from a distance. An orthographic one shows the target's plane at the same scale. */
export interface Pose {
  target: Point;
  distance: number;
  /** In radians: about y from the front, and then above the ground. */
  yaw: number;
  pitch: number;
}

export type Bearing = Pick<Pose, 'yaw' | 'pitch'>;

/** The picture's size in CSS pixels, and its projection. */
export interface Screen {
  width: number;
  height: number;
  orthographic: boolean;
}

/** In degrees, from top to bottom. A long lens keeps sizes comparable. */
export const FIELD_OF_VIEW = 24;
export const HALF_HEIGHT = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);

export function basisOf({ yaw, pitch }: Bearing): { right: Point; up: Point; back: Point } {
  const [sinYaw, cosYaw, sinPitch, cosPitch] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return {
    right: { x: cosYaw, y: 0, z: -sinYaw },
    up: { x: -sinYaw * sinPitch, y: cosPitch, z: -cosYaw * sinPitch },
    back: { x: sinYaw * cosPitch, y: sinPitch, z: cosYaw * cosPitch },
  };
}

export function bearingOf({ x, y, z }: Point): Bearing {
  return { yaw: Math.atan2(x, z), pitch: Math.atan2(y, Math.hypot(x, z)) };
}

/** The nearest pose that shows all the points, with a margin in pixels on each side. */
export function fitting(points: readonly Point[], { yaw, pitch }: Bearing, screen: Screen, margin: Pixel): Pose {
  const { right, up, back } = basisOf({ yaw, pitch });
  const center = centerOf(boxAround(points));
  const offsets = points.map((point) => difference(point, center));
  const fitAlong = (along: Point, pixels: number) => {
    const slope = (HALF_HEIGHT * pixels) / screen.height;
    let [high, low] = [-Infinity, -Infinity];
    for (const offset of offsets) {
      const nearness = screen.orthographic ? 0 : slope * dot(offset, back);
      high = Math.max(high, nearness + dot(offset, along));
      low = Math.max(low, nearness - dot(offset, along));
    }
    return offsets.length > 0
      ? { shift: (high - low) / 2, distance: (high + low) / 2 / slope }
      : { shift: 0, distance: 0 };
  };
  const wide = fitAlong(right, Math.max(screen.width - 2 * margin.x, screen.width / 3));
  const tall = fitAlong(up, Math.max(screen.height - 2 * margin.y, screen.height / 3));
  const target = moved(moved(center, right, wide.shift), up, tall.shift);
  // A thing that points at the camera has no width to keep it at a distance.
  const nearest = offsets.reduce((most, offset) => Math.max(most, dot(offset, back)), 0);
  const distance = Math.max(wide.distance, tall.distance, screen.orthographic ? 0 : 1.2 * nearest);
  return { target, distance: distance || 1, yaw, pitch };
}

export function orbited(pose: Pose, yaw: number, pitch: number): Pose {
  return { ...pose, yaw: pose.yaw + yaw, pitch: clamp(pose.pitch + pitch, -Math.PI / 2, Math.PI / 2) };
}

/** Moves the target's plane by some pixels. */
export function panned(pose: Pose, by: Pixel, screen: Screen): Pose {
  const { right, up } = basisOf(pose);
  const unit = (2 * HALF_HEIGHT * pose.distance) / screen.height;
  return { ...pose, target: moved(moved(pose.target, right, -by.x * unit), up, by.y * unit) };
}

/** The same picture, with the target at a point's depth. Panning and zooming then go at that point's pace. */
export function focusedOn(pose: Pose, point: Point, screen: Screen): Pose {
  const { back } = basisOf(pose);
  const nearer = dot(difference(point, pose.target), back);
  const distance = screen.orthographic ? pose.distance : pose.distance - nearer;
  return distance > 0 ? { ...pose, target: moved(pose.target, back, nearer), distance } : pose;
}

/** Multiplies the distance, and keeps a point where it is on the screen. */
export function zoomed(pose: Pose, factor: number, about: Point): Pose {
  return { ...pose, target: between(about, pose.target, factor), distance: pose.distance * factor };
}

/** A step of a flight. The distance changes by equal ratios, and the target keeps pace, so the goal stays in sight. */
export function partWay(from: Pose, to: Pose, share: number): Pose {
  const distance = from.distance * (to.distance / from.distance) ** share;
  const change = to.distance - from.distance;
  const travelled = Math.abs(change) > 1e-3 * from.distance ? (distance - from.distance) / change : share;
  // Between two close-ups that are far apart, the camera draws back to show the way.
  const detour = Math.max(lengthOf(difference(to.target, from.target)) - Math.max(from.distance, to.distance), 0);
  const turn = Math.atan2(Math.sin(to.yaw - from.yaw), Math.cos(to.yaw - from.yaw));
  return {
    target: between(from.target, to.target, travelled),
    distance: distance + 4 * detour * travelled * (1 - travelled),
    yaw: from.yaw + turn * share,
    pitch: from.pitch + (to.pitch - from.pitch) * share,
  };
}

const DEGREE = Math.PI / 180;

/** "x,y,z,distance,yaw,pitch", with angles in degrees and the target to a fraction of a pixel. */
export function formatPose({ target, distance, yaw, pitch }: Pose): string {
  const decimals = clamp(Math.ceil(4 - Math.log10(distance)), 0, 20);
  const place = [target.x, target.y, target.z].map((value) => value.toFixed(decimals));
  const angles = [yaw, pitch].map((angle) => ((angle / DEGREE) % 360).toFixed(2));
  return [...place, distance.toPrecision(5), ...angles].map(Number).join(',');
}

export function parsePose(text: string): Pose | undefined {
  const numbers = text.split(',').map(Number);
  const [x = 0, y = 0, z = 0, distance = 0, yaw = 0, pitch = 0] = numbers;
  if (numbers.length !== 6 || !numbers.every((value) => Math.abs(value) < 1e18) || distance < 1e-18) {
    return undefined;
  }
  return { target: { x, y, z }, distance, yaw: yaw * DEGREE, pitch: clamp(pitch, -90, 90) * DEGREE };
}
