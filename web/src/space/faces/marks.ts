// The blocks whose colour hides something: a NaN or Inf, or a value far beyond the rest.
import type { Patch } from '../../views/heatmap/data/patch';
import { findMarks, type Mark } from '../../views/heatmap/drawing/marks';
import { area, type Box, distance, intersect, middle, type Place, type Point } from '../../views/heatmap/geometry/box';
import { pixelOf, type Screen } from './placement';
import { OUTLIER_SIGMAS } from './settings';
import type { Shown } from './shown';

/** A face has a mark of each kind, and another for each square of this many pixels a side. */
const ROOM = { outlier: 160, nonFinite: 24 };
/** Nearly every trained tensor has outliers, so of a whole model only the furthest out get a ring. */
const MOST = { outlier: 12, nonFinite: 256 };
const GAP = 4;
/** A ring must not bury a small face: its radius is at most this share of the face's side. */
const RING_SHARE = 0.08;
/** A smaller ring would read as a letter of a label, so it closes to a dot. */
const LEAST_RING = 4;
const DOT = 1;

type Kind = keyof typeof MOST;

export interface Sign {
  shown: Shown;
  mark: Mark;
  place: Place;
  pixel: Point;
  radius: number;
  /** In units of the matrix's RMS for an outlier. */
  weight: number;
}

const found = { outlier: new WeakMap<Patch, Mark[]>(), nonFinite: new WeakMap<Patch, Mark[]>() };

/** The weightiest first. */
function marksOf(patch: Patch, kind: Kind, rms: number): Mark[] {
  // The squares of the tiniest doubles vanish, which must not make outliers of them all.
  const threshold = kind === 'outlier' ? OUTLIER_SIGMAS * (rms || Number.POSITIVE_INFINITY) : 0;
  const marks = found[kind].get(patch) ?? findMarks(patch, kind, threshold).sort((a, b) => b.weight - a.weight);
  found[kind].set(patch, marks);
  return marks;
}

function signOf(shown: Shown, mark: Mark, within: Box, screen: Screen): Sign | undefined {
  const { plane, sheet, pixels } = shown;
  const part = intersect(mark.cells, within);
  const place = middle(part);
  if (area(part) === 0 || plane.cut([place]).length === 0) {
    return undefined;
  }
  const sign = { shown, mark, place, pixel: pixelOf(plane.at(place), screen) };
  if (mark.kind === 'nonFinite') {
    return { ...sign, radius: mark.radius, weight: mark.weight };
  }
  const largest = RING_SHARE * Math.sqrt(pixels);
  const radius = largest < LEAST_RING ? DOT : Math.min(mark.radius, largest);
  return { ...sign, radius, weight: mark.weight / sheet.rms };
}

function candidatesOn(shown: Shown, kind: Kind, screen: Screen): Sign[] {
  const most = Math.min(1 + Math.floor(shown.pixels / ROOM[kind] ** 2), MOST[kind]);
  const signs = shown.pieces.flatMap(({ patch, cells }) => {
    const best: Sign[] = [];
    for (const mark of marksOf(patch, kind, shown.sheet.rms)) {
      const sign = signOf(shown, mark, cells, screen);
      if (sign && isClear(sign, best)) {
        best.push(sign);
      }
      if (best.length === most) {
        break;
      }
    }
    return best;
  });
  return apart(signs, most);
}

function isClear(sign: Sign, others: readonly Sign[]): boolean {
  return others.every((other) => distance(other.pixel, sign.pixel) > other.radius + sign.radius + GAP);
}

/** The weightiest that do not touch. */
function apart(signs: readonly Sign[], most: number): Sign[] {
  const kept: Sign[] = [];
  for (const sign of signs.toSorted((a, b) => b.weight - a.weight)) {
    if (kept.length === most) {
      break;
    }
    if (isClear(sign, kept)) {
      kept.push(sign);
    }
  }
  return kept;
}

export function signsOf(shown: readonly Shown[], kind: Kind, screen: Screen): Sign[] {
  const candidates = shown.flatMap((each) => (each.emphasis === 'dimmed' ? [] : candidatesOn(each, kind, screen)));
  return apart(candidates, MOST[kind]);
}
