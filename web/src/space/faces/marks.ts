// The blocks whose colour hides something: a NaN or Inf, or a value far beyond the rest.
import type { Patch } from '../../views/heatmap/data/patch';
import { findMarks, type Mark } from '../../views/heatmap/drawing/marks';
import { area, distance, intersect, middle, type Place, type Point } from '../../views/heatmap/geometry/box';
import { pixelOf, type Screen } from './placement';
import { OUTLIER_SIGMAS } from './settings';
import type { Shown } from './shown';

/** A face has a mark of each kind, and another for each square of this many pixels a side. */
const ROOM = { outlier: 160, nonFinite: 24 };
/** Nearly every trained tensor has outliers, so of a whole model only the furthest out get a ring. */
const MOST = { outlier: 12, nonFinite: 256 };
const GAP = 4;

type Kind = keyof typeof MOST;

export interface Sign {
  shown: Shown;
  mark: Mark;
  place: Place;
  pixel: Point;
  /** In units of the matrix's RMS for an outlier. */
  weight: number;
}

const found = { outlier: new WeakMap<Patch, Mark[]>(), nonFinite: new WeakMap<Patch, Mark[]>() };

function marksOf(patch: Patch, kind: Kind, rms: number): Mark[] {
  const marks = found[kind].get(patch) ?? findMarks(patch, kind, kind === 'outlier' ? OUTLIER_SIGMAS * rms : 0);
  found[kind].set(patch, marks);
  return marks;
}

function candidatesOn(shown: Shown, kind: Kind, screen: Screen): Sign[] {
  const { pieces, plane, sheet, pixels } = shown;
  const signs: Sign[] = [];
  for (const { patch, cells } of pieces) {
    for (const mark of marksOf(patch, kind, sheet.rms)) {
      const part = intersect(mark.cells, cells);
      const place = middle(part);
      if (area(part) > 0 && plane.cut([place]).length > 0) {
        const weight = kind === 'outlier' ? mark.weight / sheet.rms : mark.weight;
        signs.push({ shown, mark, place, pixel: pixelOf(plane.at(place), screen), weight });
      }
    }
  }
  return apart(signs, 1 + Math.floor(pixels / ROOM[kind] ** 2));
}

/** The weightiest that do not touch. */
function apart(signs: readonly Sign[], most: number): Sign[] {
  const kept: Sign[] = [];
  for (const sign of signs.toSorted((a, b) => b.weight - a.weight)) {
    if (kept.length === most) {
      break;
    }
    if (kept.every((other) => distance(other.pixel, sign.pixel) > other.mark.radius + sign.mark.radius + GAP)) {
      kept.push(sign);
    }
  }
  return kept;
}

export function signsOf(shown: readonly Shown[], kind: Kind, screen: Screen): Sign[] {
  const candidates = shown.flatMap((each) => (each.emphasis === 'dimmed' ? [] : candidatesOn(each, kind, screen)));
  return apart(candidates, MOST[kind]);
}
