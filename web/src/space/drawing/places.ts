// Where a solid's label could go, the best place first.
import type { Lens } from '../camera/lens';
import type { Seen } from '../detail/cut';
import type { Sight } from '../detail/sight';
import {
  centerOf,
  clipLine,
  common,
  grown,
  hullOf,
  isWithin,
  middleOf,
  type Pixel,
  rectAround,
  rectAt,
  rimOf,
  sidesOf,
  sizeOf,
} from '../geometry';
import type { Rect, Scene } from '../scene';
import type { Tag } from './lettering';

/** In pixels. */
const GAP = 2;

export interface Setting {
  lens: Lens;
  sight: Sight;
  scene: Scene;
}

/** The middle of a rectangle, and points near its corners. */
export function samplesOf(rect: Rect): Pixel[] {
  const { left, top, right, bottom } = grown(rect, -2);
  const corners = [left, right].flatMap((x) => [top, bottom].map((y) => ({ x, y })));
  return [middleOf(rect), ...corners];
}

/** Above, below, right and left of a rectangle. */
export function placesRound(rect: Rect, { width, height }: Tag): Rect[] {
  const { x, y } = middleOf(rect);
  const centers = [
    { x, y: rect.top - GAP - height / 2 },
    { x, y: rect.bottom + GAP + height / 2 },
    { x: rect.right + GAP + width / 2, y },
    { x: rect.left - GAP - width / 2, y },
  ];
  return centers.map((center) => rectAt(center, width, height));
}

/** The places where a text lies wholly on the visible part of a solid, on its broadest side if it can. */
export function placesOn(seen: Seen, tag: Tag, { lens, sight, scene }: Setting): Rect[] {
  const visible = common(seen.rect, lens.rect);
  if (visible.right - visible.left < tag.width || visible.bottom - visible.top < tag.height) {
    return [];
  }
  const isOnIt = (rect: Rect) => samplesOf(rect).every((pixel) => sight.at(pixel)?.seen === seen);
  if (seen.solid.form === 'sphere') {
    return [rectAt(lens.project(centerOf(seen.box)) ?? middleOf(visible), tag.width, tag.height)].filter(isOnIt);
  }
  const { x, y, z } = sizeOf(seen.box);
  const { back } = lens;
  const shown = { x: y * z * Math.abs(back.x), y: x * z * Math.abs(back.y), z: x * y * Math.abs(back.z) };
  const axes = [scene.floor ?? 'y', ...(['x', 'y', 'z'] as const).toSorted((a, b) => shown[b] - shown[a])];
  const middles = [...new Set(axes)].map((axis) =>
    lens.project({ ...centerOf(seen.box), [axis]: (back[axis] > 0 ? seen.box.max : seen.box.min)[axis] }),
  );
  const centers = seen.solid.face
    ? [1, 2].map((rows) => ({ x: middleOf(visible).x, y: visible.top + rows * tag.height }))
    : [];
  const lowered = middles.slice(0, 1).map((middle) => middle && { x: middle.x, y: middle.y + tag.height / 2 });
  return [...centers, ...middles.slice(0, 1), ...lowered, ...middles.slice(1), middleOf(visible)]
    .flatMap((center) => (center ? [rectAt(center, tag.width, tag.height)] : []))
    .filter(isOnIt);
}

/** Just outside and then just inside the sides of a floor: the front one first, or on a wall the top one. */
export function placesAlongFloor({ solid }: Seen, { width, height }: Tag, { lens, scene }: Setting): Rect[] {
  const floor = scene.floor ?? 'y';
  const sides = sidesOf(rimOf(solid, floor)).flatMap(([from, to]) => {
    const ends = lens.projectLine(from, to);
    const visible = ends && clipLine(ends[0], ends[1], lens.rect);
    return visible ? [visible] : [];
  });
  const center = lens.project({ ...centerOf(solid), [floor]: solid.min[floor] }) ?? middleOf(lens.rect);
  const spots = sides.map(([from, to]) => {
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const normal = { x: (to.y - from.y) / length, y: (from.x - to.x) / length };
    const outward = Math.sign(normal.x * (middle.x - center.x) + normal.y * (middle.y - center.y)) || 1;
    const away = outward * (GAP + (Math.abs(normal.x) * width + Math.abs(normal.y) * height) / 2);
    return { middle, step: { x: normal.x * away, y: normal.y * away }, lowness: outward * normal.y };
  });
  spots.sort((a, b) => (floor === 'y' ? b.lowness - a.lowness : a.lowness - b.lowness));
  return spots.flatMap(({ middle, step }) =>
    [1, -1].map((side) => rectAt({ x: middle.x + side * step.x, y: middle.y + side * step.y }, width, height)),
  );
}

/** In the corner of a solid's top that is at the upper left, and then below that. */
export function placesInCorner({ solid }: Seen, { width, height }: Tag, { lens }: Setting): Rect[] {
  const top = hullOf(lens.outlineOf({ min: { ...solid.min, y: solid.max.y }, max: solid.max }));
  const visible = common(rectAround(top), lens.rect);
  const [first] = top.toSorted((a, b) => a.x + a.y - b.x - b.y);
  const corner = { x: Math.max(first?.x ?? 0, visible.left) + GAP, y: Math.max(first?.y ?? 0, visible.top) + GAP };
  // The sides slant, so the text may have to step in from them.
  return [0, 1, 2]
    .flatMap((row) => [0, 6, 44].map((indent) => ({ x: corner.x + indent, y: corner.y + row * (height + 1) })))
    .map(({ x, y }) => ({ left: x, top: y, right: x + width, bottom: y + height }))
    .filter((rect) => samplesOf(rect).every((pixel) => isWithin(top, pixel)));
}
