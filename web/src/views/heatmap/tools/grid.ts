// The address grid: tiles of the index, and the edges that a measurement snaps to.

import { clamp } from '../../../ui/clamp';
import { powerOfTwoFrom } from '../../../ui/rounding';
import { positionAt, type Track } from '../geometry/camera';
import { LEAST_UNIT, partsOf, type Side, unitsOf } from '../geometry/ticks';

export const TILE_SIDE = 128;
const LEAST_MESH = 24;
/** An edge draws the pointer from this many pixels away. */
const PULL = 6;
const LEAST_STEP = 4;

/** The cells from one line of the grid to the next: a tile, or as many tiles as keep the lines apart. */
export function gridStep(track: Track): number {
  return TILE_SIDE * powerOfTwoFrom(LEAST_MESH / (TILE_SIDE * track.scale));
}

/**
 * The edge between cells that a pixel stands for. Where cells are too small to aim at, it is the matrix's end, a part's,
 * a head's or the grid's if one is near, and otherwise a multiple of a power of two.
 */
export function snapToGrid(track: Track, side: Side, pixel: number): number {
  const position = clamp(positionAt(track, pixel), 0, track.cells);
  const nearestMultiple = (step: number) => Math.min(Math.round(position / step) * step, track.cells);
  if (track.scale >= LEAST_STEP) {
    return nearestMultiple(1);
  }
  const segments = [...partsOf(side.bands), ...unitsOf(side.bands, track, LEAST_UNIT)];
  const away = (edge: number) => Math.abs(edge - position) * track.scale;
  const structural = [0, track.cells, ...segments.map(({ start }) => start)].sort((a, b) => away(a) - away(b));
  const edge = [...structural, nearestMultiple(gridStep(track))].find((each) => away(each) <= PULL);
  return edge ?? nearestMultiple(powerOfTwoFrom(LEAST_STEP / track.scale));
}
