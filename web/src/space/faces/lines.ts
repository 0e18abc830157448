// What is drawn over a face: the address grid, the edges of heads, parts and groups, marks, and the selection.
import type { Selection } from '../../context';
import { CELL_LEVELS, sameLevels } from '../../views/heatmap/data/patch';
import type { Look } from '../../views/heatmap/drawing/pen';
import { colorOfCss } from '../../views/heatmap/drawing/scene';
import { AXES, type Axis } from '../../views/heatmap/geometry/axis';
import { area, type Box, cellBox, intersect, middle } from '../../views/heatmap/geometry/box';
import { scaleOf, type Viewport, visibleBox } from '../../views/heatmap/geometry/camera';
import { LEAST_UNIT, partsOf, unitsOf } from '../../views/heatmap/geometry/ticks';
import { areGroupsScattered, multiples } from '../../views/heatmap/overlays/boundaries';
import { isShown } from '../../views/heatmap/overlays/settings';
import { gridStep, TILE_SIDE } from '../../views/heatmap/tools/grid';
import type { Sign } from './marks';
import { type Ink, inkOf, type Pen } from './pen';
import { windowOf } from './placement';
import type { Shown } from './shown';

/** These are in pixels. A tile of this size is ruled off, and is what a click selects. */
const LEAST_TILE = 64;
/** A click on a shorter face means its tensor. */
const LEAST_TILED_FACE = 320;
const LEAST_CELL = 10;
const LEAST_GROUP = 5;
const LEAST_PART = 8;
const ROOMY_UNIT = 100;
const CASED_SPACING = 150;
const LEAST_OUTLINE = 12;

const CASING = inkOf(0x000000, 0.75);

/** An axis that one tile holds has no say. */
export function showsTiles(view: Viewport): boolean {
  const tiled = AXES.filter((axis) => view[axis].cells > TILE_SIDE);
  const isLong = AXES.some((axis) => view[axis].cells * view[axis].scale >= LEAST_TILED_FACE);
  return isLong && tiled.length > 0 && tiled.every((axis) => view[axis].scale * TILE_SIDE >= LEAST_TILE);
}

export function drawBoundaries(pen: Pen, { view, visible, sheet }: Shown, look: Look): void {
  const near = visibleBox(view);

  function stroke(axis: Axis, positions: readonly number[], ink: Ink, width: number): void {
    for (const at of positions) {
      if (axis === 'rows' && at > visible.top && at < visible.bottom) {
        pen.line({ row: at, col: near.left }, { row: at, col: near.right }, ink, width);
      } else if (axis === 'cols' && at > visible.left && at < visible.right) {
        pen.line({ row: near.top, col: at }, { row: near.bottom, col: at }, ink, width);
      }
    }
  }

  /** Lines that have the room are cased in the colour of zero, so that they show among cells of any colour. */
  function rule(axis: Axis, positions: readonly number[], opacity: number, width = 1): void {
    if (opacity > 0.25 && (positions.length - 1) * CASED_SPACING <= view[axis].pixels) {
      stroke(axis, positions, inkOf(look.palette.zero, opacity), width + 2);
    }
    stroke(axis, positions, inkOf(colorOfCss(look.text), opacity), width);
  }

  const grouping = sheet.anatomy?.grouping;
  for (const axis of AXES) {
    const track = view[axis];
    const bands = sheet.sides?.[axis].bands ?? [];
    if (isShown('grid')) {
      rule(axis, multiples(track, 1, LEAST_CELL), 0.18);
      rule(axis, multiples(track, gridStep(track), 0), 0.6);
    } else if (showsTiles(view)) {
      rule(axis, multiples(track, TILE_SIDE, LEAST_TILE), 0.4);
    }
    if (isShown('groups') && grouping && !areGroupsScattered(grouping)) {
      rule(axis, multiples(track, grouping[axis], LEAST_GROUP), grouping[axis] === 1 ? 0.3 : 0.75);
    }
    if (isShown('heads')) {
      const units = unitsOf(bands, track, LEAST_UNIT);
      const isRoomy = units.every(({ start, end }) => (end - start) * track.scale >= ROOMY_UNIT);
      const starts = units.map(({ start }) => start);
      rule(axis, starts, isRoomy ? 0.6 : 0.25);
    }
    if (isShown('parts')) {
      const parts = partsOf(bands).filter(({ start, end }) => (end - start) * track.scale >= LEAST_PART);
      const starts = parts.map(({ start }) => start);
      rule(axis, starts, 0.85, 1.5);
    }
  }
}

function drawCased(pen: Pen, box: Box, color: number): void {
  pen.outline(box, CASING, 4);
  pen.outline(box, inkOf(color), 2);
}

/** A large cell needs no symbol: an outlier is framed, and a NaN or Inf has its colour. */
export function drawSign(pen: Pen, { mark, place, radius, shown }: Sign, { palette }: Look): void {
  const isSymbol = !sameLevels(mark.patch, CELL_LEVELS) || scaleOf(shown.view) < LEAST_CELL;
  if (mark.kind === 'nonFinite') {
    if (isSymbol) {
      pen.symbol('diamond', place, inkOf(palette.nonFinite), radius);
    }
  } else if (isSymbol) {
    pen.symbol('ring', place, inkOf(palette.outlier), radius);
  } else {
    drawCased(pen, mark.cells, palette.outlier);
  }
}

/** The selected cells that a face shows. It is absent unless a cell or a region of its matrix is selected. */
export function selectedOn({ face, sheet }: Shown, selection: Selection): Box | undefined {
  if (selection.kind !== 'cell' && selection.kind !== 'region') {
    return undefined;
  }
  const region = selection.kind === 'cell' ? { ...selection.cell, rows: 1, cols: 1 } : selection.region;
  const { top, left } = cellBox(region);
  const cells = intersect({ top, left, bottom: top + region.rows, right: left + region.cols }, windowOf(face));
  const isHere = selection.address === (sheet.anatomy?.address ?? face.address) && region.matrix === face.matrix;
  return isHere && area(cells) > 0 ? cells : undefined;
}

/** While the selected cells are too small to see, cross-hairs lead to them from the face's edges. */
export function drawSelection(pen: Pen, shown: Shown, selection: Selection, look: Look): void {
  const { face, view, emphasis } = shown;
  const accent = colorOfCss(look.accent);
  const whole = windowOf(face);
  const cells = selectedOn(shown, selection);
  if (emphasis === 'selected') {
    // The heatmap covers the edges that the stage gives a selected solid.
    pen.outline(whole, inkOf(accent), 2);
  }
  if (!cells) {
    return;
  }
  const size = Math.max((cells.bottom - cells.top) * view.rows.scale, (cells.right - cells.left) * view.cols.scale);
  if (size < LEAST_OUTLINE) {
    const { row, col } = middle(cells);
    pen.line({ row, col: whole.left }, { row, col: whole.right }, inkOf(accent), 1.5);
    pen.line({ row: whole.top, col }, { row: whole.bottom, col }, inkOf(accent), 1.5);
    pen.symbol('ring', { row, col }, inkOf(accent), LEAST_OUTLINE / 2);
  } else {
    drawCased(pen, cells, accent);
  }
}
