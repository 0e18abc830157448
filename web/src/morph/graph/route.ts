// The way of a wire past the boxes between its ends. One that ran behind a box would seem to come out of it.
import { type Point, SIZES, wirePath } from './boxes';

/** A box, by its top left corner. */
interface Obstacle extends Point {
  height: number;
}

/** In pixels at full size. It is half of the gap that the arrangement leaves between two boxes of a column. */
const CLEARANCE = 9;

/** The ends of the level stretch on which a wire passes over the boxes in its way, if there are any. */
export function detourOf(from: Point, to: Point, boxes: readonly Obstacle[]): [Point, Point] | undefined {
  const between = boxes.filter(({ x }) => from.x < x && x + SIZES.width < to.x);
  const crossing = (low: number, high: number) => between.filter(({ y, height }) => y < high && low < y + height);
  const inTheWay = crossing(Math.min(from.y, to.y) - 1, Math.max(from.y, to.y) + 1);
  if (inTheWay.length === 0) {
    return undefined;
  }
  let level = 0;
  for (let met = inTheWay; met.length > 0; met = crossing(level - 1, level + 1)) {
    level = Math.min(...met.map(({ y }) => y)) - CLEARANCE;
  }
  const lefts = between.map(({ x }) => x);
  return [
    { x: Math.min(...lefts), y: level },
    { x: Math.max(...lefts) + SIZES.width, y: level },
  ];
}

export function routedPath(from: Point, to: Point, boxes: readonly Obstacle[]): string {
  const [start, end] = detourOf(from, to, boxes) ?? [];
  return start && end ? `${wirePath(from, start)}H${end.x}${wirePath(end, to)}` : wirePath(from, to);
}
