import type { Ray } from 'three';
import { formatCount, formatValue } from '../../ui/format';
import { area, type Place, distance as pixelsBetween } from '../../views/heatmap/geometry/box';
import { scaleOf } from '../../views/heatmap/geometry/camera';
import { TILE_SIDE } from '../../views/heatmap/tools/grid';
import type { Hit } from '../scene';
import { showsTiles } from './lines';
import type { Sign } from './marks';
import { meet, pixelOf, pointOf, type Screen, windowOf } from './placement';
import type { Shown } from './shown';

/** A cell of this many pixels can be aimed at. */
const LEAST_CELL = 4;

interface Aim {
  shown: Shown;
  place: Place;
  distance: number;
}

/** The nearest face that a ray meets. */
export function aim(faces: readonly Shown[], { origin, direction }: Ray): Aim | undefined {
  let nearest: Aim | undefined;
  for (const shown of faces) {
    const { place, steps } = meet(shown.face, origin, direction);
    const { top, left, bottom, right } = windowOf(shown.face);
    const isOnFace = place.row >= top && place.row < bottom && place.col >= left && place.col < right;
    if (isOnFace && steps > 0 && steps < (nearest?.distance ?? Number.POSITIVE_INFINITY)) {
      nearest = { shown, place, distance: steps };
    }
  }
  return nearest;
}

/** What a ring or a diamond stands for: its block, and the value that earned it the mark. */
function marked({ mark, weight }: Sign, matrix: number): Pick<Hit, 'cell' | 'region' | 'value'> {
  const { top: row, left: col, bottom, right } = mark.cells;
  if (area(mark.cells) === 1) {
    return { cell: { matrix, row, col } };
  }
  const value =
    mark.kind === 'nonFinite'
      ? `${formatCount(mark.weight)} NaN or Inf`
      : `|w| up to ${formatValue(mark.weight)} (${formatValue(weight, 2)} × RMS)`;
  return { region: { matrix, row, col, rows: bottom - row, cols: right - col }, value };
}

/** A cell if cells can be aimed at, else a mark or a tile if tiles can. Anything coarser is left to the solid. */
export function hitOf({ shown, place, distance }: Aim, signs: readonly Sign[], screen: Screen): Hit | undefined {
  const { face, solid, view, plane } = shown;
  const { address, matrix } = face;
  const hit = { point: pointOf(face, place), distance, address, solid };
  if (scaleOf(view) >= LEAST_CELL) {
    return { ...hit, cell: { matrix, row: Math.floor(place.row), col: Math.floor(place.col) } };
  }
  if (!showsTiles(view)) {
    return undefined;
  }
  const pixel = pixelOf(plane.at(place), screen);
  const sign = signs.find((each) => each.shown === shown && pixelsBetween(each.pixel, pixel) <= each.radius + 1);
  if (sign) {
    return { ...hit, ...marked(sign, matrix) };
  }
  const row = TILE_SIDE * Math.floor(place.row / TILE_SIDE);
  const col = TILE_SIDE * Math.floor(place.col / TILE_SIDE);
  const size = { rows: Math.min(TILE_SIDE, face.rows - row), cols: Math.min(TILE_SIDE, face.cols - col) };
  return { ...hit, region: { matrix, row, col, ...size } };
}
