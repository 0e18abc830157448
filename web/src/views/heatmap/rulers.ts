import { formatCount } from '../../ui/format';
import type { Box } from './box';
import { pixelAt, pixelBox, type Track, type Viewport, visibleBox, visibleSpan } from './camera';
import { CHART_GUTTER, hasChart } from './chart';
import type { Size } from './patch';
import { fillCrisp, type Pen } from './pen';
import { partsOf, type Segment, type Side, type Sides, ticksOf, unitsOf } from './ticks';

const STRIP = 17;
const TICK = 4;
const DIGIT_WIDTH = 6.7;
const ROW_TICK_SPACING = 40;
const MARGIN = 8;
/** Units such as heads are drawn once each takes this many pixels. */
const LEAST_UNIT = 10;

function numberWidth(cells: number): number {
  return Math.ceil(formatCount(cells - 1).length * DIGIT_WIDTH);
}

function hasUnits(side: Side): boolean {
  return side.bands.some((band) => band.unitLength > 0);
}

function stripsOf(side: Side): number {
  return [hasUnits(side), partsOf(side.bands).length > 0, side.title !== ''].filter(Boolean).length;
}

/** The room that the rulers need on each side of the plot. */
export function guttersOf(matrix: Size, sides: Sides): Box {
  const rowRuler = MARGIN + stripsOf(sides.rows) * STRIP + numberWidth(matrix.rows) + 2 * TICK;
  return {
    top: MARGIN + stripsOf(sides.cols) * STRIP + STRIP + TICK,
    left: Math.max(rowRuler, hasChart(matrix) ? CHART_GUTTER : 0),
    bottom: MARGIN,
    right: 2 * MARGIN,
  };
}

/** Draws numbers, bands and titles along the picture's top and left edges. */
export function drawRulers(pen: Pen, view: Viewport, sides: Sides): void {
  const { context, look } = pen;
  const picture = pixelBox(view, visibleBox(view));
  const rowNumbers = numberWidth(view.rows.cells);
  const colNumbers = numberWidth(view.cols.cells);
  context.font = `11px ${look.mono}`;
  context.fillStyle = look.faint;
  context.textBaseline = 'middle';

  // A side without a title stands for no axis of the tensor, as the one row of a vector does.
  context.textAlign = 'right';
  for (const row of sides.rows.title ? ticksOf(view.rows, ROW_TICK_SPACING) : []) {
    const y = pixelAt(view.rows, row + 0.5);
    fillCrisp(pen, picture.left - TICK, y - 0.5, TICK, 1);
    context.fillText(formatCount(row), picture.left - TICK - 3, y + 0.5);
  }
  context.textAlign = 'center';
  for (const col of sides.cols.title ? ticksOf(view.cols, colNumbers + 30) : []) {
    const x = pixelAt(view.cols, col + 0.5);
    fillCrisp(pen, x - 0.5, picture.top - TICK, 1, TICK);
    if (x + colNumbers / 2 <= view.cols.pixels + 2 * MARGIN) {
      context.fillText(formatCount(col), x, picture.top - TICK - STRIP / 2 + 1);
    }
  }

  context.save();
  context.translate(0, Math.round(picture.top) - TICK - STRIP);
  drawStrips(pen, view.cols, sides.cols, 1);
  context.restore();
  context.save();
  context.translate(Math.round(picture.left) - 2 * TICK - rowNumbers, 0);
  context.rotate(-Math.PI / 2);
  drawStrips(pen, view.rows, sides.rows, -1);
  context.restore();
}

/** Stacks a side's units, parts and title upwards from y = 0. Rows run against x once the canvas is turned. */
function drawStrips(pen: Pen, track: Track, side: Side, direction: 1 | -1): void {
  const { context, look } = pen;
  const [viewStart, viewEnd] = visibleSpan(track);

  function drawStrip(segments: Segment[], font: string, color: string, isUnderlined: boolean): void {
    context.font = `${font} ${look.sans}`;
    for (const { start, end, labels } of segments) {
      const from = pixelAt(track, Math.max(start, viewStart));
      const length = pixelAt(track, Math.min(end, viewEnd)) - from;
      const centre = direction * (from + length / 2);
      if (isUnderlined && length > 3) {
        context.fillStyle = look.faint;
        context.globalAlpha = 0.6;
        fillCrisp(pen, centre - length / 2 + 1.5, -2, length - 3, 1);
        context.globalAlpha = 1;
      }
      const label = labels.find((text) => context.measureText(text).width + 4 <= length);
      context.fillStyle = color;
      context.fillText(label ?? '', centre, -STRIP / 2);
    }
    context.translate(0, -STRIP);
  }

  if (hasUnits(side)) {
    drawStrip(unitsOf(side.bands, track, LEAST_UNIT), '10px', look.faint, true);
  }
  const parts = partsOf(side.bands);
  if (parts.length > 0) {
    drawStrip(parts, '600 11px', look.text, true);
  }
  context.font = `11px ${look.sans}`;
  context.fillStyle = look.text;
  context.fillText(side.title, direction * pixelAt(track, (viewStart + viewEnd) / 2), -STRIP / 2);
}

/** Rules the picture at the edges of units, lightly, and of parts. */
export function drawBoundaries(pen: Pen, view: Viewport, sides: Sides): void {
  const { context, look } = pen;
  const { top, left, bottom, right } = pixelBox(view, visibleBox(view));

  function drawSide(track: Track, side: Side, drawLine: (pixel: number) => void): void {
    const kinds = [
      { segments: unitsOf(side.bands, track, LEAST_UNIT), alpha: 0.25 },
      { segments: partsOf(side.bands), alpha: 0.8 },
    ];
    for (const { segments, alpha } of kinds) {
      context.globalAlpha = alpha;
      for (const { start } of segments.filter((segment) => segment.start > 0)) {
        drawLine(pixelAt(track, start) - 0.5);
      }
    }
  }

  context.fillStyle = look.text;
  drawSide(view.rows, sides.rows, (y) => fillCrisp(pen, left, y, right - left, 1));
  drawSide(view.cols, sides.cols, (x) => fillCrisp(pen, x, top, 1, bottom - top));
  context.globalAlpha = 1;
}
