import { clamp } from '../../../ui/clamp';
import { type Box, intersect, middle, type Place, type Point } from './box';

/** The most pixels that a cell takes in the fitted view. */
const LARGEST_FITTED_CELL = 88;
/** Wide enough to print any 64-bit integer. */
const LARGEST_CELL = 176;
/** Wide enough to print a float. */
const CLOSE_CELL = 64;
/** Tall enough for a row's token. */
const LEGIBLE_LINE = 16;
/** The share of the plot that a framed box takes. */
const FRAMED_SHARE = 0.9;

/** A matrix, and the CSS pixels that there are to draw it in. */
export interface Stage {
  rows: number;
  cols: number;
  width: number;
  height: number;
  /** The level of the smallest blocks that are known, if there are no values. */
  finestLevel?: number | undefined;
}

/**
 * The place at the middle of the plot, and the pixels per cell. Neither axis is ever drawn smaller than it takes to
 * fill the plot. So zooming into a tall matrix first stretches its rows alone, until cells are square.
 */
export interface Camera extends Place {
  scale: number;
}

export const FITTED: Camera = { row: 0, col: 0, scale: 0 };

/** How one axis of the matrix lies on the plot. */
export interface Track {
  cells: number;
  pixels: number;
  centre: number;
  scale: number;
}

/** A camera, held within the limits of a stage. */
export interface Viewport {
  rows: Track;
  cols: Track;
  finestLevel?: number | undefined;
}

function trackOf(cells: number, pixels: number, centre: number, wantedScale: number): Track {
  const scale = clamp(wantedScale, Math.min(pixels / cells, LARGEST_FITTED_CELL), LARGEST_CELL);
  const reach = cells === 1 ? 0.5 : Math.min(pixels / scale, cells) / 2;
  return { cells, pixels, scale, centre: clamp(centre, reach, cells - reach) };
}

export function viewportOf(camera: Camera, stage: Stage): Viewport {
  return {
    rows: trackOf(stage.rows, stage.height, camera.row, camera.scale),
    cols: trackOf(stage.cols, stage.width, camera.col, camera.scale),
    finestLevel: stage.finestLevel,
  };
}

export function pixelAt(track: Track, position: number): number {
  return track.pixels / 2 + (position - track.centre) * track.scale;
}

export function positionAt(track: Track, pixel: number): number {
  return track.centre + (pixel - track.pixels / 2) / track.scale;
}

export function pointAt(view: Viewport, place: Place): Point {
  return { x: pixelAt(view.cols, place.col), y: pixelAt(view.rows, place.row) };
}

export function pixelBox(view: Viewport, cells: Box): Box {
  return {
    top: pixelAt(view.rows, cells.top),
    left: pixelAt(view.cols, cells.left),
    bottom: pixelAt(view.rows, cells.bottom),
    right: pixelAt(view.cols, cells.right),
  };
}

/** The stretch of an axis that is in view, in fractions of cells. */
export function visibleSpan(track: Track): [start: number, end: number] {
  return [Math.max(positionAt(track, 0), 0), Math.min(positionAt(track, track.pixels), track.cells)];
}

export function visibleBox(view: Viewport): Box {
  const [top, bottom] = visibleSpan(view.rows);
  const [left, right] = visibleSpan(view.cols);
  return { top, left, bottom, right };
}

export function cellAt(view: Viewport, point: Point): Place | undefined {
  const row = Math.floor(positionAt(view.rows, point.y));
  const col = Math.floor(positionAt(view.cols, point.x));
  const inPlot = point.x >= 0 && point.y >= 0 && point.x < view.cols.pixels && point.y < view.rows.pixels;
  const inMatrix = row >= 0 && col >= 0 && row < view.rows.cells && col < view.cols.cells;
  return inPlot && inMatrix ? { row, col } : undefined;
}

/** The pixels per cell along the more tightly packed axis. */
export function scaleOf(view: Viewport): number {
  return Math.min(view.rows.scale, view.cols.scale);
}

/** Holds a camera within the stage. A view of the whole matrix becomes FITTED, so that it survives a resize. */
function settle(camera: Camera, stage: Stage): Camera {
  const view = viewportOf(camera, stage);
  const scale = scaleOf(view);
  const isFitted = scale <= scaleOf(viewportOf(FITTED, stage)) * 1.0001;
  return isFitted ? FITTED : { row: view.rows.centre, col: view.cols.centre, scale };
}

/** Moves the picture by so many pixels. */
export function pan(camera: Camera, stage: Stage, by: Point): Camera {
  const { rows, cols } = viewportOf(camera, stage);
  return settle({ ...camera, row: rows.centre - by.y / rows.scale, col: cols.centre - by.x / cols.scale }, stage);
}

/** Zooms so that the place under a point stays there. */
export function zoom(camera: Camera, stage: Stage, factor: number, about: Point): Camera {
  const before = viewportOf(camera, stage);
  const scale = scaleOf(before) * factor;
  const after = viewportOf({ ...camera, scale }, stage);
  const row = positionAt(before.rows, about.y) - (about.y - stage.height / 2) / after.rows.scale;
  const col = positionAt(before.cols, about.x) - (about.x - stage.width / 2) / after.cols.scale;
  return settle({ row, col, scale }, stage);
}

/** Centres a cell, at a scale that prints its value. */
export function closeUp(stage: Stage, cell: Place): Camera {
  return settle({ row: cell.row + 0.5, col: cell.col + 0.5, scale: CLOSE_CELL }, stage);
}

export function centreOn(camera: Camera, stage: Stage, place: Place): Camera {
  return settle({ ...camera, ...place }, stage);
}

/** Fills the plot with a box. A lone row or column is too thin for that, so it is shown from its start. */
export function frameBox(stage: Stage, cells: Box): Camera {
  const rows = cells.bottom - cells.top;
  const cols = cells.right - cells.left;
  const rowScale = stage.rows === 1 ? CLOSE_CELL : (FRAMED_SHARE * stage.height) / rows;
  const scale = Math.min(rowScale, (FRAMED_SHARE * stage.width) / cols, CLOSE_CELL);
  const isLine = Math.min(rows, cols) === 1 && Math.min(stage.rows, stage.cols) > 1;
  if (!isLine || scale >= LEGIBLE_LINE) {
    return settle({ ...middle(cells), scale }, stage);
  }
  const row = cells.top + Math.min(rows, stage.height / LEGIBLE_LINE) / 2;
  const col = cells.left + Math.min(cols, stage.width / LEGIBLE_LINE) / 2;
  return settle({ row, col, scale: LEGIBLE_LINE }, stage);
}

/** Brings a box into view along each axis on which none of it shows. */
export function revealBox(camera: Camera, stage: Stage, cells: Box): Camera {
  const view = viewportOf(camera, stage);
  const shown = intersect(cells, visibleBox(view));
  const { row, col } = middle(cells);
  return centreOn(camera, stage, {
    row: shown.top < shown.bottom ? view.rows.centre : row,
    col: shown.left < shown.right ? view.cols.centre : col,
  });
}

function centreShowing(track: Track, index: number): number {
  const offset = index + 0.5 - track.centre;
  const slack = Math.max(track.pixels / track.scale / 2 - 0.5, 0);
  const overshoot = offset - clamp(offset, -slack, slack);
  return track.centre + (Math.abs(overshoot) <= 1 ? overshoot : offset);
}

/** Brings a cell into view: a step beyond the edge scrolls, and a jump centres. */
export function reveal(camera: Camera, stage: Stage, cell: Place): Camera {
  const { rows, cols } = viewportOf(camera, stage);
  return settle({ ...camera, row: centreShowing(rows, cell.row), col: centreShowing(cols, cell.col) }, stage);
}

/** Writes a camera for the URL, to better than a pixel. The fitted view needs no entry. */
export function formatCamera({ row, col, scale }: Camera): string | undefined {
  if (scale === 0) {
    return undefined;
  }
  return [row.toFixed(4), col.toFixed(4), scale.toPrecision(7)].map(Number).join(',');
}

export function parseCamera(text = ''): Camera {
  const [row = Number.NaN, col = Number.NaN, scale = Number.NaN] = text.split(',').map(Number);
  return [row, col, scale].every(Number.isFinite) && scale > 0 ? { row, col, scale } : FITTED;
}
