import type { Tensor, Token } from '../../../api/types';
import { formatCount } from '../../../ui/format';
import {
  type Edges,
  edgesOf,
  LANE,
  type Lane,
  laneOf,
  MARGIN,
  numberWidth,
  roomFor,
  TICK,
  TOKEN_WIDTH,
  type Trim,
} from '../edges';
import { AXES, type Axis } from '../geometry/axis';
import type { Box } from '../geometry/box';
import { pixelAt, pixelBox, type Track, type Viewport, visibleBox, visibleSpan } from '../geometry/camera';
import { LEAST_UNIT, partsOf, type Segment, type Side, type Sides, ticksOf, unitsOf } from '../geometry/ticks';
import { isShown } from '../overlays/settings';
import { CHART_GUTTER, hasChart } from './chart';
import { fillCrisp, type Pen, shorten } from './pen';
import { drawSequence, type SequenceRuler } from './sequence';

const ROW_TICK_SPACING = 40;
/** Rows of this height have room for a token each. */
const TOKEN_HEIGHT = 13;
/** The engine keeps no norms for a longer axis. */
const MOST_NORMS = 2 ** 22;

/** The lanes of a tensor, with the overlays that are switched on. Among other pictures, it may have to do with less. */
export function edgesFor({ layout, tokens }: Tensor, sides: Sides, forced: Partial<Trim>): Edges {
  const lengths = [layout.rows, layout.cols];
  return edgesOf(layout, sides, {
    tokens: isShown('tokens') ? tokens : undefined,
    norms: isShown('norms') && lengths.every((length) => length > 1 && length <= MOST_NORMS),
    ...forced,
  });
}

/** The room that rulers and strips need on each side of the plot. */
export function guttersOf(tensor: Tensor, edges: Edges): Box {
  const room = roomFor(edges);
  return { ...room, left: Math.max(room.left, hasChart(tensor.layout) ? CHART_GUTTER : 0) };
}

/** The rows or columns that a ruler numbers. */
export function rulerTicks(edges: Edges, view: Viewport, axis: Axis): number[] {
  const track = view[axis];
  const hasTokens = laneOf(edges, axis, 'tokens') !== undefined;
  if (axis === 'rows') {
    return ticksOf(track, hasTokens && track.scale >= TOKEN_HEIGHT ? TOKEN_HEIGHT : ROW_TICK_SPACING);
  }
  return ticksOf(track, numberWidth(track.cells) + (hasTokens ? 18 : 30));
}

export interface Rulers {
  edges: Edges;
  sides: Sides;
  /** By row or column, as far as they have arrived. */
  tokens: ReadonlyMap<number, Token>;
  sequences: Partial<Record<Axis, SequenceRuler>>;
}

/** Draws numbers, tokens, bands and titles along the picture's top and left edges. */
export function drawRulers(pen: Pen, view: Viewport, rulers: Rulers): void {
  const { context, look } = pen;
  const { edges, sides } = rulers;
  const picture = pixelBox(view, visibleBox(view));
  context.font = `11px ${look.mono}`;
  context.textBaseline = 'middle';
  // A side without a title stands for no axis of the tensor, as the one row of a vector does.
  if (sides.rows.title && laneOf(edges, 'rows', 'numbers')) {
    drawRowTicks(pen, view, rulers, picture.left);
  }
  if (sides.cols.title && laneOf(edges, 'cols', 'numbers')) {
    drawColumnTicks(pen, view, rulers, picture.top);
  }
  for (const axis of AXES) {
    const [lane, sequence] = [laneOf(edges, axis, 'sequence'), rulers.sequences[axis]];
    if (lane && sequence) {
      drawSequence(pen, sequence, { axis, track: view[axis], lane, picture, numbered: rulerTicks(edges, view, axis) });
    }
  }

  context.textAlign = 'center';
  context.save();
  context.translate(0, Math.round(picture.top));
  drawBands(pen, view.cols, sides.cols, edges.cols, 1);
  context.translate(Math.round(picture.left), -Math.round(picture.top));
  context.rotate(-Math.PI / 2);
  drawBands(pen, view.rows, sides.rows, edges.rows, -1);
  context.restore();
}

/** Spaces tell tokens apart, so a ruler shows them. */
function spell({ text }: Token): string {
  return text.replaceAll(' ', '·');
}

function drawRowTicks(pen: Pen, view: Viewport, { edges, tokens }: Rulers, left: number): void {
  const { context, look } = pen;
  const lane = laneOf(edges, 'rows', 'tokens');
  context.textAlign = 'right';
  for (const row of rulerTicks(edges, view, 'rows')) {
    const y = pixelAt(view.rows, row + 0.5);
    const token = tokens.get(row);
    context.fillStyle = look.faint;
    fillCrisp(pen, left - TICK, y - 0.5, TICK, 1);
    context.fillText(formatCount(row), left - TICK - 3, y + 0.5);
    if (lane && token) {
      context.fillStyle = look.text;
      context.fillText(shorten(pen, spell(token), TOKEN_WIDTH - MARGIN), left - lane.near - MARGIN, y + 0.5);
    }
  }
}

function drawColumnTicks(pen: Pen, view: Viewport, { edges, tokens }: Rulers, top: number): void {
  const { context, look } = pen;
  const lane = laneOf(edges, 'cols', 'tokens');
  const width = numberWidth(view.cols.cells);
  context.textAlign = 'center';
  for (const col of rulerTicks(edges, view, 'cols')) {
    const x = pixelAt(view.cols, col + 0.5);
    const token = tokens.get(col);
    context.fillStyle = look.faint;
    fillCrisp(pen, x - 0.5, top - TICK, 1, TICK);
    if (x + width / 2 > view.cols.pixels + 2 * MARGIN) {
      continue;
    }
    context.fillText(formatCount(col), x, top - TICK - LANE / 2 + 1);
    if (lane && token) {
      context.fillStyle = look.text;
      context.fillText(shorten(pen, spell(token), width + 14), x, top - lane.near - LANE / 2 + 1);
    }
  }
}

/** Draws a side's units, parts and title above y = 0. Rows run against x once the canvas is turned. */
function drawBands(pen: Pen, track: Track, side: Side, lanes: readonly Lane[], direction: 1 | -1): void {
  const { context, look } = pen;
  const [viewStart, viewEnd] = visibleSpan(track);

  function drawSegments({ near }: Lane, segments: Segment[], font: string, color: string): void {
    context.font = `${font} ${look.sans}`;
    for (const { start, end, labels } of segments) {
      const from = pixelAt(track, Math.max(start, viewStart));
      const length = pixelAt(track, Math.min(end, viewEnd)) - from;
      const centre = direction * (from + length / 2);
      if (length > 3) {
        context.fillStyle = look.faint;
        context.globalAlpha = 0.6;
        fillCrisp(pen, centre - length / 2 + 1.5, -near - 2, length - 3, 1);
        context.globalAlpha = 1;
      }
      const label = labels.find((text) => context.measureText(text).width + 4 <= length);
      context.fillStyle = color;
      context.fillText(label ?? '', centre, -near - LANE / 2);
    }
  }

  for (const lane of lanes) {
    if (lane.kind === 'units') {
      drawSegments(lane, unitsOf(side.bands, track, LEAST_UNIT), '10px', look.faint);
    } else if (lane.kind === 'parts') {
      drawSegments(lane, partsOf(side.bands), '600 11px', look.text);
    } else if (lane.kind === 'title') {
      context.font = `11px ${look.sans}`;
      context.fillStyle = look.text;
      context.fillText(side.title, direction * pixelAt(track, (viewStart + viewEnd) / 2), -lane.near - LANE / 2);
    }
  }
}
