import { area, type Box, intersect, type Point } from '../geometry/box';

/** A ring on the picture, and the size of the tag that belongs to it. */
export interface Anchor extends Point {
  radius: number;
  width: number;
  height: number;
}

const GAP = 2;

function ringOf({ x, y, radius }: Anchor): Box {
  return { top: y - radius, left: x - radius, bottom: y + radius, right: x + radius };
}

/** Places beside a ring, the nearest first: on the side that has more room, and ever further below and above. */
function placesFor({ x, y, radius, width, height }: Anchor, room: { width: number; height: number }): Box[] {
  const left = x < room.width * 0.6 ? x + radius : x - radius - width;
  const steps = Array.from({ length: Math.ceil(room.height / height) + 1 }, (_, step) => step * (height + GAP));
  const tops = steps.flatMap((step) => [y + radius + step, y - radius - height - step]);
  return tops.map((top) => ({ top, left, bottom: top + height, right: left + width }));
}

/** A box for each tag that covers no ring and no other tag, as long as the room allows. */
export function placeTags(anchors: readonly Anchor[], room: { width: number; height: number }): Box[] {
  const taken = anchors.map(ringOf);
  const isInside = ({ top, bottom }: Box) => top >= 0 && bottom <= room.height;
  const isFree = (box: Box) => taken.every((other) => area(intersect(box, other)) < 1);
  for (const anchor of anchors) {
    const places = placesFor(anchor, room);
    taken.push(places.filter(isInside).find(isFree) ?? places.find(isInside) ?? places[0] ?? ringOf(anchor));
  }
  return taken.slice(anchors.length);
}
