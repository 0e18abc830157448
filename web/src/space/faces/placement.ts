// Where a face lies on the screen. It is worked out in float64, since float32 cannot tell row 250,000 from the next.
import type { Face, Point, Solid } from '../../api/types';
import { area, type Box, intersect, type Point as Pixel, type Place } from '../../views/heatmap/geometry/box';
import type { Track, Viewport } from '../../views/heatmap/geometry/camera';
import { centerOf, difference, dot, moved } from '../geometry';

/** A point or a step in clip space. */
type Clip = readonly [x: number, y: number, z: number, w: number];

/** A 4 × 4 matrix from the scene to clip space, column after column. */
export type Projection = readonly number[];

export interface Screen {
  projection: Projection;
  width: number;
  height: number;
}

/** Its length is the face's area. */
function normalOf({ down, across }: Face): Point {
  return {
    x: down.y * across.z - down.z * across.y,
    y: down.z * across.x - down.x * across.z,
    z: down.x * across.y - down.y * across.x,
  };
}

export function pointOf(face: Face, { row, col }: Place): Point {
  return moved(moved(face.origin, face.down, row / face.rows), face.across, col / face.cols);
}

/** The cells that a face shows. */
export function windowOf({ window, rows, cols }: Face): Box {
  const whole = { top: 0, left: 0, bottom: rows, right: cols };
  if (!window) {
    return whole;
  }
  const { row, col } = window;
  return intersect(whole, { top: row, left: col, bottom: row + window.rows, right: col + window.cols });
}

export function cornersOf({ top, left, bottom, right }: Box): Place[] {
  return [
    { row: top, col: left },
    { row: top, col: right },
    { row: bottom, col: right },
    { row: bottom, col: left },
  ];
}

/** Seen from behind, a solid shows its face on the far side. `towardsEye` gives the way from a point to the camera. */
export function turnedToEye(solid: Solid, face: Face, towardsEye: (point: Point) => Point): Face {
  const normal = normalOf(face);
  const centre = centerOf(solid);
  const depth = dot(difference(centre, face.origin), normal) / dot(normal, normal);
  const origin = moved(face.origin, normal, 2 * depth);
  return solid.form === 'block' && depth * dot(towardsEye(origin), normal) > 0 ? { ...face, origin } : face;
}

/** Where a line through a point meets a face's plane, and how many of its steps lead there. */
export function meet(face: Face, start: Point, step: Point): { place: Place; steps: number } {
  const normal = normalOf(face);
  const steps = dot(difference(face.origin, start), normal) / dot(step, normal);
  const offset = difference(moved(start, step, steps), face.origin);
  const share = (edge: Point) => dot(offset, edge) / dot(edge, edge);
  return { place: { row: share(face.down) * face.rows, col: share(face.across) * face.cols }, steps };
}

function project(m: Projection, { x, y, z }: Point, w: number): Clip {
  const line = (k: number) => (m[k] ?? 0) * x + (m[k + 4] ?? 0) * y + (m[k + 8] ?? 0) * z + (m[k + 12] ?? 0) * w;
  return [line(0), line(1), line(2), line(3)];
}

/** A face's cells in clip space. */
export class Plane {
  private readonly origin: Clip;
  readonly perRow: Clip;
  readonly perCol: Clip;

  constructor(face: Face, projection: Projection) {
    const zero = { x: 0, y: 0, z: 0 };
    this.origin = project(projection, face.origin, 1);
    this.perRow = project(projection, moved(zero, face.down, 1 / face.rows), 0);
    this.perCol = project(projection, moved(zero, face.across, 1 / face.cols), 0);
  }

  at({ row, col }: Place): Clip {
    const line = (k: 0 | 1 | 2 | 3) => this.origin[k] + row * this.perRow[k] + col * this.perCol[k];
    return [line(0), line(1), line(2), line(3)];
  }

  /** What is in view of a convex polygon, or of a line if there are two corners. */
  cut(corners: readonly Place[]): readonly Place[] {
    let polygon = corners;
    for (const inside of SIDES) {
      polygon = cutPolygon(polygon, (place) => inside(this.at(place)));
    }
    return polygon;
  }
}

/** Each is positive within one side of the view: left, right, bottom, top and near. */
const SIDES: readonly ((clip: Clip) => number)[] = [
  (clip) => clip[3] + clip[0],
  (clip) => clip[3] - clip[0],
  (clip) => clip[3] + clip[1],
  (clip) => clip[3] - clip[1],
  (clip) => clip[3] + clip[2],
];

function cutPolygon(polygon: readonly Place[], inside: (place: Place) => number): readonly Place[] {
  const depths = polygon.map(inside);
  if (depths.every((depth) => depth >= 0)) {
    return polygon;
  }
  const kept: Place[] = [];
  polygon.forEach((from, k) => {
    const next = (k + 1) % polygon.length;
    const to = polygon[next] ?? from;
    const [here = 0, there = 0] = [depths[k], depths[next]];
    if (here >= 0) {
      kept.push(from);
    }
    const closesLine = polygon.length === 2 && k === 1;
    if (here >= 0 !== there >= 0 && !closesLine) {
      const share = here / (here - there);
      kept.push({ row: from.row + share * (to.row - from.row), col: from.col + share * (to.col - from.col) });
    }
  });
  return kept;
}

export function pixelOf([x, y, , w]: Clip, { width, height }: Screen): Pixel {
  return { x: ((1 + x / w) * width) / 2, y: ((1 - y / w) * height) / 2 };
}

/** The pixels from a place to the next row and to the next column. */
export function stepsAt(plane: Plane, place: Place, { width, height }: Screen): { down: Pixel; across: Pixel } {
  const [x, y, , w] = plane.at(place);
  const stepOf = ([dx, dy, , dw]: Clip) => ({
    x: ((dx * w - x * dw) / (w * w)) * (width / 2),
    y: ((y * dw - dy * w) / (w * w)) * (height / 2),
  });
  return { down: stepOf(plane.perRow), across: stepOf(plane.perCol) };
}

/** A face that is in view. */
export interface Placement {
  face: Face;
  plane: Plane;
  /** The whole cells round what is in view. */
  visible: Box;
  /** The place in the middle of what is in view. */
  focus: Place;
  /** The area that it covers, in square pixels. */
  pixels: number;
  /** The cells within a screen's reach of the focus, as if they lay flat at the scale that they have there. */
  view: Viewport;
}

function trackAround(focus: number, start: number, end: number, cells: number, scale: number, reach: number): Track {
  const first = Math.max(start, focus - reach / scale);
  const last = Math.min(end, focus + reach / scale);
  return { cells, scale, centre: (first + last) / 2, pixels: (last - first) * scale };
}

function areaOf(corners: readonly Pixel[]): number {
  const twice = corners.reduce((sum, from, k) => {
    const to = corners[(k + 1) % corners.length] ?? from;
    return sum + from.x * to.y - to.x * from.y;
  }, 0);
  return Math.abs(twice) / 2;
}

/** It is absent for a face that is out of view, seen edge-on or without cells. */
export function placementOf(face: Face, screen: Screen): Placement | undefined {
  const shown = windowOf(face);
  const plane = new Plane(face, screen.projection);
  const polygon = area(shown) > 0 ? plane.cut(cornersOf(shown)) : [];
  const clips = polygon.map((place) => plane.at(place));
  const pixels = areaOf(clips.map((clip) => pixelOf(clip, screen)));
  if (!(pixels > 0)) {
    return undefined;
  }
  const rows = polygon.map(({ row }) => row);
  const cols = polygon.map(({ col }) => col);
  const visible = intersect(shown, {
    top: Math.floor(Math.min(...rows)),
    left: Math.floor(Math.min(...cols)),
    bottom: Math.ceil(Math.max(...rows)),
    right: Math.ceil(Math.max(...cols)),
  });

  // With these weights, the mean of the corners is their mean on the screen.
  const weights = clips.map((clip) => 1 / clip[3]);
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const mean = (positions: number[]) => positions.reduce((sum, each, k) => sum + each * (weights[k] ?? 0), 0) / total;
  const focus = { row: mean(rows), col: mean(cols) };

  const { down, across } = stepsAt(plane, focus, screen);
  const reach = Math.hypot(screen.width, screen.height);
  const view = {
    rows: trackAround(focus.row, visible.top, visible.bottom, face.rows, Math.hypot(down.x, down.y), reach),
    cols: trackAround(focus.col, visible.left, visible.right, face.cols, Math.hypot(across.x, across.y), reach),
  };
  return { face, plane, visible, focus, pixels, view };
}
