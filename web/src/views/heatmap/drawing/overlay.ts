import { cssOf } from '../color/colors';
import { area, type Box, cellBox, intersect, middle, type Place } from '../geometry/box';
import { pixelBox, pointAt, type Viewport, visibleBox } from '../geometry/camera';
import { isSymbol, type Mark } from './marks';
import { fillCrisp, type Pen, snap } from './pen';

/** A dark edge keeps a line visible on any colour of the ramps. */
const CASING = 'rgb(0 0 0 / 75%)';

export function strokeCased({ context }: Pen, color: string, width: number): void {
  context.strokeStyle = CASING;
  context.lineWidth = width + 2;
  context.stroke();
  context.strokeStyle = color;
  context.lineWidth = width;
  context.stroke();
}

function traceBox(pen: Pen, { top, left, bottom, right }: Box, outset: number): void {
  const x = snap(pen, left - outset);
  const y = snap(pen, top - outset);
  pen.context.beginPath();
  pen.context.rect(x, y, snap(pen, right + outset) - x, snap(pen, bottom + outset) - y);
}

/** Runs a drawing with everything cut off that overhangs the picture by more than a margin. */
export function withinPicture(pen: Pen, view: Viewport, margin: number, draw: () => void): void {
  pen.context.save();
  traceBox(pen, pixelBox(view, visibleBox(view)), margin);
  pen.context.clip();
  draw();
  pen.context.restore();
}

/** Draws a ring for an outlier and a diamond for NaN and Inf. */
export function drawSymbols(pen: Pen, view: Viewport, marks: readonly Mark[]): void {
  const { context, look } = pen;
  for (const mark of marks.filter((each) => isSymbol(each, view))) {
    const { x, y } = pointAt(view, middle(intersect(mark.cells, visibleBox(view))));
    context.beginPath();
    if (mark.kind === 'outlier') {
      context.arc(x, y, mark.radius, 0, 2 * Math.PI);
      strokeCased(pen, cssOf(look.palette.outlier), Math.max(mark.radius / 4, 1.4));
      continue;
    }
    const reach = mark.radius;
    context.moveTo(x, y - reach);
    context.lineTo(x + reach, y);
    context.lineTo(x, y + reach);
    context.lineTo(x - reach, y);
    context.closePath();
    context.fillStyle = cssOf(look.palette.nonFinite);
    context.fill();
    strokeCased(pen, '#fff', 1);
    context.fill();
  }
}

/** Frames the outliers whose cells are large. A large NaN or Inf has its colour to show it. */
export function drawFrames(pen: Pen, view: Viewport, marks: readonly Mark[]): void {
  for (const mark of marks.filter((each) => each.kind === 'outlier' && !isSymbol(each, view))) {
    traceBox(pen, pixelBox(view, mark.cells), -1);
    strokeCased(pen, cssOf(pen.look.palette.outlier), 2);
  }
}

const LEAST_OUTLINE = 12;

/** Outlines the selected cell. While it is too small to see, cross-hairs lead to it from the picture's edges. */
export function drawSelection(pen: Pen, view: Viewport, cell: Place): void {
  const visible = visibleBox(view);
  if (area(intersect(cellBox(cell), visible)) === 0) {
    return;
  }
  const { x, y } = pointAt(view, middle(cellBox(cell)));
  const halfWidth = Math.max(view.cols.scale, LEAST_OUTLINE) / 2;
  const halfHeight = Math.max(Math.min(view.rows.scale, view.rows.pixels), LEAST_OUTLINE) / 2;
  const outline = { top: y - halfHeight, left: x - halfWidth, bottom: y + halfHeight, right: x + halfWidth };
  if (Math.max(view.rows.scale, view.cols.scale) < LEAST_OUTLINE) {
    const picture = pixelBox(view, visible);
    pen.context.fillStyle = pen.look.accent;
    fillCrisp(pen, picture.left, y - 0.5, outline.left - picture.left, 1);
    fillCrisp(pen, outline.right, y - 0.5, picture.right - outline.right, 1);
    fillCrisp(pen, x - 0.5, picture.top, 1, outline.top - picture.top);
    fillCrisp(pen, x - 0.5, outline.bottom, 1, picture.bottom - outline.bottom);
  }
  traceBox(pen, outline, 0);
  strokeCased(pen, pen.look.accent, 2);
}

const POINTER = { gap: 2, reach: 9 };

/** Stands in for the pointer of another picture: a frame around a large cell, and a cross around a small one. */
export function drawPointer(pen: Pen, view: Viewport, place: Place): void {
  const { context } = pen;
  const cell = cellBox({ row: Math.floor(place.row), col: Math.floor(place.col) });
  if (Math.min(view.rows.scale, view.cols.scale) >= LEAST_OUTLINE) {
    traceBox(pen, outlineOf(view, cell), -1.5);
  } else {
    const { x, y } = pointAt(view, middle(cell));
    context.beginPath();
    for (const side of [-1, 1]) {
      context.moveTo(x + side * POINTER.gap, y);
      context.lineTo(x + side * POINTER.reach, y);
      context.moveTo(x, y + side * POINTER.gap);
      context.lineTo(x, y + side * POINTER.reach);
    }
  }
  strokeCased(pen, '#fff', 1.5);
}

/** A thin region is outlined this wide, so that its values show between the lines. */
const LEAST_REGION = 6;

/** The pixels of a box, cut off a little outside the plot: a canvas draws badly millions of pixels away. */
function outlineOf(view: Viewport, cells: Box): Box {
  const { top, left, bottom, right } = pixelBox(view, cells);
  const growY = Math.max(LEAST_REGION - (bottom - top), 0) / 2;
  const growX = Math.max(LEAST_REGION - (right - left), 0) / 2;
  const reach = 2 * LEAST_OUTLINE;
  const near = { top: -reach, left: -reach, bottom: view.rows.pixels + reach, right: view.cols.pixels + reach };
  return intersect({ top: top - growY, left: left - growX, bottom: bottom + growY, right: right + growX }, near);
}

export function drawRegion(pen: Pen, view: Viewport, cells: Box, width: number): void {
  if (area(intersect(cells, visibleBox(view))) > 0) {
    traceBox(pen, outlineOf(view, cells), width / 2);
    strokeCased(pen, pen.look.accent, width);
  }
}

export function drawMeasurement(pen: Pen, view: Viewport, cells: Box): void {
  if (area(intersect(cells, visibleBox(view))) === 0) {
    return;
  }
  const { context } = pen;
  traceBox(pen, outlineOf(view, cells), 0.5);
  context.strokeStyle = CASING;
  context.lineWidth = 3;
  context.stroke();
  context.setLineDash([5, 3]);
  context.strokeStyle = '#fff';
  context.lineWidth = 1;
  context.stroke();
  context.setLineDash([]);
}
