// Lines across the picture: the address grid, and the edges of heads, fused parts and quantisation groups.
import type { Grouping } from '../../../api/types';
import { cssOf } from '../color/colors';
import { drawChip, fillCrisp, type Pen } from '../drawing/pen';
import { AXES, type Axis } from '../geometry/axis';
import { tilesOver } from '../geometry/box';
import { pixelAt, pixelBox, type Track, type Viewport, visibleBox, visibleSpan } from '../geometry/camera';
import { LEAST_UNIT, partsOf, type Sides, unitsOf } from '../geometry/ticks';
import { gridStep, TILE_SIDE } from '../tools/grid';

const LEAST_CELL = 10;
const LEAST_GROUP = 5;
const NAMED_TILE = 96;
/** Among cells that can be made out, a faint line is lost. */
const ROOMY_UNIT = 100;
/** Lines this far apart have room for a casing. */
const CASED_SPACING = 60;

/** A strong line that has the room is cased in the colour of zero, so that it shows among cells of any colour. */
function drawLines(pen: Pen, view: Viewport, axis: Axis, positions: readonly number[], alpha: number): void {
  const { context, look } = pen;
  const { top, left, bottom, right } = pixelBox(view, visibleBox(view));
  const pixels = positions.filter((each) => each > 0).map((position) => pixelAt(view[axis], position));

  function rule(color: string, width: number): void {
    context.fillStyle = color;
    for (const pixel of pixels) {
      if (axis === 'rows') {
        fillCrisp(pen, left, pixel - width / 2, right - left, width);
      } else {
        fillCrisp(pen, pixel - width / 2, top, width, bottom - top);
      }
    }
  }

  context.globalAlpha = alpha;
  if (alpha > 0.5 && pixels.length * CASED_SPACING <= view[axis].pixels) {
    rule(cssOf(look.palette.zero), 3);
  }
  rule(look.text, 1);
  context.globalAlpha = 1;
}

/** The multiples of a step in view, or none where they would lie closer than so many pixels. */
export function multiples(track: Track, step: number, leastPixels: number): number[] {
  if (step * track.scale < leastPixels) {
    return [];
  }
  const [start, end] = visibleSpan(track);
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.ceil(end / step) - first }, (_, k) => (first + k) * step);
}

export function drawUnitBoundaries(pen: Pen, view: Viewport, sides: Sides): void {
  for (const axis of AXES) {
    const units = unitsOf(sides[axis].bands, view[axis], LEAST_UNIT);
    const isRoomy = units.every(({ start, end }) => (end - start) * view[axis].scale >= ROOMY_UNIT);
    const starts = units.map(({ start }) => start);
    drawLines(pen, view, axis, starts, isRoomy ? 0.6 : 0.25);
  }
}

export function drawPartBoundaries(pen: Pen, view: Viewport, sides: Sides): void {
  for (const axis of AXES) {
    const starts = partsOf(sides[axis].bands).map(({ start }) => start);
    drawLines(pen, view, axis, starts, 0.8);
  }
}

export function drawGrid(pen: Pen, view: Viewport): void {
  for (const axis of AXES) {
    drawLines(pen, view, axis, multiples(view[axis], 1, LEAST_CELL), 0.18);
    drawLines(pen, view, axis, multiples(view[axis], gridStep(view[axis]), 0), 0.6);
  }
  if (AXES.some((axis) => view[axis].scale * TILE_SIDE < NAMED_TILE)) {
    return;
  }
  for (const { x, y } of tilesOver(visibleBox(view), TILE_SIDE, TILE_SIDE)) {
    const corner = { x: pixelAt(view.cols, x * TILE_SIDE) + 3, y: pixelAt(view.rows, y * TILE_SIDE) + 3 };
    drawChip(pen, `tile (${y}, ${x})`, corner);
  }
}

/** The engine gives groups of one cell where the true ones are scattered over the columns. */
export function areGroupsScattered({ rows, cols }: Grouping): boolean {
  return rows * cols === 1;
}

/** Whether groups lie so close that some of their edges are left out. */
export function areGroupsCrowded(view: Viewport, grouping: Grouping): boolean {
  return AXES.some((axis) => grouping[axis] < view[axis].cells && grouping[axis] * view[axis].scale < LEAST_GROUP);
}

export function drawGroupBoundaries(pen: Pen, view: Viewport, grouping: Grouping): void {
  if (areGroupsScattered(grouping)) {
    return;
  }
  for (const axis of AXES) {
    // Where every line has scales of its own, its edges say less than those that cut it.
    const alpha = grouping[axis] === 1 ? 0.3 : 0.75;
    drawLines(pen, view, axis, multiples(view[axis], grouping[axis], LEAST_GROUP), alpha);
  }
}
