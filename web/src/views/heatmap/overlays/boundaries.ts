// Lines across the picture: the address grid, and the edges of heads, fused parts and quantisation groups.
import type { Grouping } from '../../../api/types';
import { tilesOver } from '../box';
import { pixelAt, pixelBox, type Track, type Viewport, visibleBox, visibleSpan } from '../camera';
import { AXES, type Axis } from '../edges';
import { drawChip, fillCrisp, type Pen } from '../pen';
import { LEAST_UNIT, partsOf, type Sides, unitsOf } from '../ticks';
import { gridStep, TILE_SIDE } from '../tools/grid';

const LEAST_CELL = 10;
const LEAST_GROUP = 5;
const NAMED_TILE = 96;

function drawLines(pen: Pen, view: Viewport, axis: Axis, positions: readonly number[], alpha: number): void {
  const { top, left, bottom, right } = pixelBox(view, visibleBox(view));
  pen.context.globalAlpha = alpha;
  for (const position of positions.filter((each) => each > 0)) {
    const pixel = pixelAt(view[axis], position) - 0.5;
    if (axis === 'rows') {
      fillCrisp(pen, left, pixel, right - left, 1);
    } else {
      fillCrisp(pen, pixel, top, 1, bottom - top);
    }
  }
  pen.context.globalAlpha = 1;
}

/** The multiples of a step in view, or none where they would lie closer than so many pixels. */
function multiples(track: Track, step: number, leastPixels: number): number[] {
  if (step * track.scale < leastPixels) {
    return [];
  }
  const [start, end] = visibleSpan(track);
  const first = Math.ceil(start / step);
  return Array.from({ length: Math.ceil(end / step) - first }, (_, k) => (first + k) * step);
}

export function drawUnitBoundaries(pen: Pen, view: Viewport, sides: Sides): void {
  pen.context.fillStyle = pen.look.text;
  for (const axis of AXES) {
    const starts = unitsOf(sides[axis].bands, view[axis], LEAST_UNIT).map(({ start }) => start);
    drawLines(pen, view, axis, starts, 0.25);
  }
}

export function drawPartBoundaries(pen: Pen, view: Viewport, sides: Sides): void {
  pen.context.fillStyle = pen.look.text;
  for (const axis of AXES) {
    const starts = partsOf(sides[axis].bands).map(({ start }) => start);
    drawLines(pen, view, axis, starts, 0.8);
  }
}

export function drawGrid(pen: Pen, view: Viewport): void {
  pen.context.fillStyle = pen.look.text;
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
  pen.context.fillStyle = pen.look.text;
  for (const axis of AXES) {
    // Where every line has scales of its own, its edges say less than those that cut it.
    const alpha = grouping[axis] === 1 ? 0.3 : 0.75;
    drawLines(pen, view, axis, multiples(view[axis], grouping[axis], LEAST_GROUP), alpha);
  }
}
