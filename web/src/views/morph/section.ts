// The cross-section of the picture: where the parents' rails run, and where a mixture of them lies.
import type { Bead, Point } from '../../api/types';
import { between, difference, lengthOf, moved } from '../../space/geometry';
import { clamp } from '../../ui/clamp';
import { figureIn, sharesOf } from './beads';

/** The rails run along x from 0 to LENGTH, and the highest is at HEIGHT. */
export const LENGTH = 132;
export const HEIGHT = 24;

/** How far beyond the rails a bead is drawn at most: below, above and all round, as shares of HEIGHT. */
const BELOW = 0.08;
export const ABOVE = 0.22;
const AROUND = 1.1;
/** The most of a distance off the line that is drawn, in units of that between the parents. */
const FARTHEST_OFF = 0.6;

/**
 * Two rails lie one above the other. More stand at the corners of a regular polygon, with the first at the back, so
 * that the balance between the other parents is a height here too.
 */
export function railsOf(parents: number): Point[] {
  if (parents <= 2) {
    return [0, HEIGHT].slice(0, parents).map((y) => ({ x: 0, y, z: 0 }));
  }
  const angles = Array.from({ length: parents }, (_, place) => (2 * Math.PI * place) / parents);
  const radius = HEIGHT / 2 / Math.max(...angles.map(Math.sin));
  const depth = Math.cos(angles[1] ?? 0);
  return angles.map((angle) => ({
    x: 0,
    y: HEIGHT / 2 - radius * Math.sin(angle),
    z: radius * (depth - Math.cos(angle)),
  }));
}

function mixtureOf(rails: readonly Point[], shares: readonly number[]): Point {
  return rails.reduce((sum, rail, parent) => moved(sum, rail, shares[parent] ?? 0), { x: 0, y: 0, z: 0 });
}

export function middleOf(rails: readonly Point[]): Point {
  return mixtureOf(
    rails,
    rails.map(() => 1 / rails.length),
  );
}

export interface Spot {
  at: Point;
  /** The nearest mixture of the parents. */
  foot: Point;
  /** It lies further out than it is drawn. */
  isCut: boolean;
}

function withinReach(rails: readonly Point[], mixture: Point): Point {
  const floored = { ...mixture, y: clamp(mixture.y, -BELOW * HEIGHT, (1 + ABOVE) * HEIGHT) };
  const middle = middleOf(rails);
  const reach = (AROUND * HEIGHT) / lengthOf(difference(floored, middle));
  return rails.length > 2 && reach < 1 ? between(middle, floored, reach) : floored;
}

/** With one parent there is only a distance from it, which rises to HEIGHT at farthest. */
export function spotOf(bead: Bead, rails: readonly Point[], x: number, farthest: number): Spot | undefined {
  const shares = sharesOf(bead, rails.length);
  if (!shares) {
    return undefined;
  }
  const mixture = mixtureOf(rails, shares);
  const near = withinReach(rails, mixture);
  const foot = { ...near, x };
  const isCut = lengthOf(difference(near, mixture)) > 1e-9;
  if (rails.length === 1) {
    return { at: { ...foot, y: (HEIGHT * (figureIn(bead, 'moved') ?? 0)) / farthest }, foot, isCut };
  }
  const off = rails.length === 2 ? Math.min(figureIn(bead, 'offset') ?? 0, FARTHEST_OFF) : 0;
  return { at: { ...foot, z: foot.z + off * HEIGHT }, foot, isCut };
}
