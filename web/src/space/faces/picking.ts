import type { Ray } from 'three';
import type { Place } from '../../views/heatmap/geometry/box';
import { scaleOf } from '../../views/heatmap/geometry/camera';
import { TILE_SIDE } from '../../views/heatmap/tools/grid';
import type { Hit } from '../scene';
import { showsTiles } from './lines';
import { meet, pointOf, windowOf } from './placement';
import type { Shown } from './shown';

/** A cell of this many pixels can be aimed at. */
const LEAST_CELL = 4;

export interface Aim {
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

/** A cell if cells can be aimed at, else a tile if tiles can. Anything coarser is left to the solid. */
export function hitOf({ shown, place, distance }: Aim): Hit | undefined {
  const { face, solid, view, sheet } = shown;
  const { matrix } = face;
  const address = sheet.anatomy?.address ?? face.address;
  const hit = { point: pointOf(face, place), distance, address, solid };
  if (scaleOf(view) >= LEAST_CELL) {
    return { ...hit, cell: { matrix, row: Math.floor(place.row), col: Math.floor(place.col) } };
  }
  if (!showsTiles(view)) {
    return undefined;
  }
  const row = TILE_SIDE * Math.floor(place.row / TILE_SIDE);
  const col = TILE_SIDE * Math.floor(place.col / TILE_SIDE);
  const size = { rows: Math.min(TILE_SIDE, face.rows - row), cols: Math.min(TILE_SIDE, face.cols - col) };
  return { ...hit, region: { matrix, row, col, ...size } };
}
