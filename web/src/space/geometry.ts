// Boxes and rectangles, in float64.
import type { Contents, Face, Point } from '../api/types';
import type { Region } from '../context';
import { clamp } from '../ui/clamp';
import type { Box, Rect } from './scene';

export const AXES = ['x', 'y', 'z'] as const;
export type Axis = (typeof AXES)[number];

export interface Pixel {
  x: number;
  y: number;
}

export function moved(from: Point, along: Point, times: number): Point {
  return { x: from.x + along.x * times, y: from.y + along.y * times, z: from.z + along.z * times };
}

export function between(from: Point, to: Point, share: number): Point {
  return moved(from, difference(to, from), share);
}

export function difference(a: Point, b: Point): Point {
  return { x: a.x - b.x, y: a.y - b.y, z: a.z - b.z };
}

export function dot(a: Point, b: Point): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

export function lengthOf({ x, y, z }: Point): number {
  return Math.sqrt(x * x + y * y + z * z);
}

export function centerOf({ min, max }: Box): Point {
  return between(min, max, 0.5);
}

export function sizeOf({ min, max }: Box): Point {
  return difference(max, min);
}

/** Bits 0, 1 and 2 of a corner's number choose its x, y and z. */
function cornerOf({ min, max }: Box, corner: number): Point {
  return { x: corner & 1 ? max.x : min.x, y: corner & 2 ? max.y : min.y, z: corner & 4 ? max.z : min.z };
}

const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];

export function cornersOf(box: Box): Point[] {
  return CORNERS.map((corner) => cornerOf(box, corner));
}

export function edgesOf(box: Box): [Point, Point][] {
  return CORNERS.flatMap((corner) => {
    const steps = [1, 2, 4].filter((bit) => !(corner & bit));
    return steps.map((bit): [Point, Point] => [cornerOf(box, corner), cornerOf(box, corner | bit)]);
  });
}

export function nearestIn({ min, max }: Box, { x, y, z }: Point): Point {
  return { x: clamp(x, min.x, max.x), y: clamp(y, min.y, max.y), z: clamp(z, min.z, max.z) };
}

export function boxAround(points: readonly Point[]): Box {
  const first = points[0] ?? { x: 0, y: 0, z: 0 };
  const box = { min: { ...first }, max: { ...first } };
  for (const point of points) {
    for (const axis of AXES) {
      box.min[axis] = Math.min(box.min[axis], point[axis]);
      box.max[axis] = Math.max(box.max[axis], point[axis]);
    }
  }
  return box;
}

export function pointsOf({ solids, links, signs }: Contents): Point[] {
  return [...solids.flatMap(cornersOf), ...links.flatMap(({ points }) => points), ...signs.map(({ at }) => at)];
}

/** The low side of a box across an axis. */
export function floorOf({ min, max }: Box, across: Axis): Box {
  return { min, max: { ...max, [across]: min[across] } };
}

/** The corners of a floor, in order round it. */
export function rimOf(box: Box, across: Axis): Point[] {
  const order = { x: [0, 2, 6, 4], y: [0, 1, 5, 4], z: [0, 1, 3, 2] }[across];
  return order.map((corner) => cornerOf(box, corner));
}

export function sidesOf<T>(polygon: readonly T[]): [T, T][] {
  return polygon.map((from, place) => [from, polygon[(place + 1) % polygon.length] ?? from]);
}

/** The corners of some cells of a face, in order round them. */
export function cellsOn(face: Face, { row, col, rows, cols }: Omit<Region, 'matrix'>): Point[] {
  const at = (down: number, across: number): Point =>
    moved(moved(face.origin, face.down, down / face.rows), face.across, across / face.cols);
  return [at(row, col), at(row, col + cols), at(row + rows, col + cols), at(row + rows, col)];
}

/** How far along a ray it enters a box. A box round its origin is not seen, and so not entered. */
export function entryInto({ min, max }: Box, origin: Point, direction: Point): number | undefined {
  let entry = Number.NEGATIVE_INFINITY;
  let exit = Number.POSITIVE_INFINITY;
  for (const axis of AXES) {
    if (direction[axis] === 0) {
      if (origin[axis] < min[axis] || origin[axis] > max[axis]) {
        return undefined;
      }
      continue;
    }
    const low = (min[axis] - origin[axis]) / direction[axis];
    const high = (max[axis] - origin[axis]) / direction[axis];
    entry = Math.max(entry, Math.min(low, high));
    exit = Math.min(exit, Math.max(low, high));
  }
  return entry >= 0 && entry <= exit ? entry : undefined;
}

export function rectAround(pixels: readonly Pixel[]): Rect {
  const rect = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of pixels) {
    rect.left = Math.min(rect.left, x);
    rect.right = Math.max(rect.right, x);
    rect.top = Math.min(rect.top, y);
    rect.bottom = Math.max(rect.bottom, y);
  }
  return rect;
}

export function rectAt({ x, y }: Pixel, width: number, height: number): Rect {
  return { left: x - width / 2, top: y - height / 2, right: x + width / 2, bottom: y + height / 2 };
}

export function middleOf({ left, top, right, bottom }: Rect): Pixel {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

export function longerSide({ left, top, right, bottom }: Rect): number {
  return Math.max(right - left, bottom - top);
}

export function grown({ left, top, right, bottom }: Rect, by: number): Rect {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

export function overlap(a: Rect, b: Rect): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

export function common(a: Rect, b: Rect): Rect {
  const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
  return { left, right, top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom) };
}

export function encloses(outer: Rect, inner: Rect): boolean {
  return (
    inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom
  );
}

export function covers({ left, top, right, bottom }: Rect, { x, y }: Pixel): boolean {
  return x >= left && x <= right && y >= top && y <= bottom;
}

/** The part of a line that lies in a rectangle. */
export function clipLine(from: Pixel, to: Pixel, { left, top, right, bottom }: Rect): [Pixel, Pixel] | undefined {
  const entry = entryShare(from, to);
  const exit = 1 - entryShare(to, from);
  const at = (share: number): Pixel => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
  return entry < exit ? [at(entry), at(exit)] : undefined;

  function entryShare(a: Pixel, b: Pixel): number {
    const beyond = ({ x, y }: Pixel): number[] => [left - x, x - right, top - y, y - bottom];
    const ends = beyond(b);
    const shares = beyond(a).map((start, side) => {
      const end = ends[side] ?? 0;
      return start <= 0 ? 0 : start / (start - Math.min(end, 0));
    });
    return Math.max(...shares);
  }
}

function turnsLeft(a: Pixel, b: Pixel, c: Pixel): boolean {
  return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

/** The convex hull, by Andrew's monotone chain. */
export function hullOf(pixels: readonly Pixel[]): Pixel[] {
  const chain = (sorted: Pixel[]): Pixel[] => {
    const kept: Pixel[] = [];
    for (const next of sorted) {
      while (kept.length >= 2 && !turnsLeft(kept.at(-2) ?? next, kept.at(-1) ?? next, next)) {
        kept.pop();
      }
      kept.push(next);
    }
    return kept.slice(0, -1);
  };
  const sorted = pixels.toSorted((a, b) => a.x - b.x || a.y - b.y);
  return [...chain(sorted), ...chain(sorted.toReversed())];
}

/** Whether a pixel lies in a hull that hullOf has made. */
export function isWithin(hull: readonly Pixel[], pixel: Pixel): boolean {
  return hull.length > 2 && sidesOf(hull).every(([from, to]) => turnsLeft(from, to, pixel));
}
