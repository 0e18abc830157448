// What is drawn over the bars, and shows through them: outliers, NaN and Inf, the edges of tiles and the selection.
import type { Point } from '../../../api/types';
import { OUTLIER_SIGMAS } from '../../../space/faces/settings';
import { centerOf, edgesOf, longerSide, middleOf, type Pixel } from '../../../space/geometry';
import { look } from '../../../space/look';
import type { Box, Frame } from '../../../space/scene';
import { cssOf, type Palette } from '../../heatmap/color/colors';
import { Channel, figureOf } from '../../heatmap/data/patch';
import { distance } from '../../heatmap/geometry/box';
import { TILE_SIDE } from '../../heatmap/tools/grid';
import { boxIn } from '../forms/form';
import type { Survey } from '../survey';
import { narrowed } from '../window';
import { type Bar, isOfValues } from './bars';

export interface Marks {
  outliers: Bar[];
  nonFinite: Bar[];
}

const MOST = { outliers: 12, nonFinite: 256 };
/** In pixels. */
const RING = 6;
const DIAMOND = 5.5;
const LEAST_TILE = 24;
const LEAST_SELECTION = 14;
const CASING = '#000000bf';

function figureOn({ survey, number }: Bar, channel: Channel): number {
  return number === undefined ? 0 : Math.abs(figureOf(survey.patch, number, channel));
}

export function marksAmong(bars: readonly Bar[], sigma: number): Marks {
  const far = bars.filter((bar) => sigma > 0 && figureOn(bar, Channel.extreme) > OUTLIER_SIGMAS * sigma);
  const lost = bars.filter((bar) => figureOn(bar, Channel.nonFinite) > 0);
  const every = Math.ceil(lost.length / MOST.nonFinite);
  far.sort((a, b) => figureOn(b, Channel.extreme) - figureOn(a, Channel.extreme));
  return { outliers: far.slice(0, MOST.outliers), nonFinite: lost.filter((_, k) => k % every === 0) };
}

function strokeCased(pen: CanvasRenderingContext2D, color: string, width: number, casing = CASING): void {
  for (const [style, extra] of [[casing, 2] as const, [color, 0] as const]) {
    pen.strokeStyle = style;
    pen.lineWidth = width + extra;
    pen.stroke();
  }
}

function trace(pen: CanvasRenderingContext2D, frame: Frame, [from, to]: [Point, Point]): void {
  const [start, end] = [frame.project(from), frame.project(to)];
  if (start && end) {
    pen.moveTo(start.x, start.y);
    pen.lineTo(end.x, end.y);
  }
}

/** A tall bar may have the colour of those behind it, so a line leads from its ring down to where it stands. */
function traceStem(pen: CanvasRenderingContext2D, frame: Frame, ring: Pixel, bar: Bar): void {
  const foot = frame.project({ ...centerOf(bar), y: bar.min.y });
  const length = foot ? distance(ring, foot) : 0;
  if (foot && length > 2 * RING && !isOfValues(bar.survey)) {
    const share = RING / length;
    pen.moveTo(ring.x + share * (foot.x - ring.x), ring.y + share * (foot.y - ring.y));
    pen.lineTo(foot.x, foot.y);
  }
}

export function drawMarks(pen: CanvasRenderingContext2D, frame: Frame, marks: Marks, palette: Palette): void {
  const topsOf = (bars: Bar[]) =>
    bars.flatMap((bar) => {
      const top = frame.project({ ...centerOf(bar), y: bar.max.y });
      return top ? { ...top, bar } : [];
    });
  const rings = topsOf(marks.outliers).filter((ring, k, all) =>
    all.slice(0, k).every((other) => distance(ring, other) > 2 * RING),
  );
  for (const ring of rings) {
    pen.beginPath();
    pen.arc(ring.x, ring.y, RING, 0, 2 * Math.PI);
    traceStem(pen, frame, ring, ring.bar);
    strokeCased(pen, cssOf(palette.outlier), 1.4);
  }
  pen.fillStyle = cssOf(palette.nonFinite);
  for (const { x, y } of topsOf(marks.nonFinite)) {
    pen.beginPath();
    pen.moveTo(x - DIAMOND, y);
    pen.lineTo(x, y - DIAMOND);
    pen.lineTo(x + DIAMOND, y);
    pen.lineTo(x, y + DIAMOND);
    pen.closePath();
    strokeCased(pen, '#fff', 2);
    pen.fill();
  }
}

/** A selection too small to see gets a ring as well. */
export function drawSelection(pen: CanvasRenderingContext2D, frame: Frame, boxes: readonly Box[]): void {
  pen.beginPath();
  for (const box of boxes) {
    for (const edge of edgesOf(box)) {
      trace(pen, frame, edge);
    }
    const rect = frame.rectOf(box);
    if (rect && boxes.length === 1 && longerSide(rect) < LEAST_SELECTION) {
      const { x, y } = middleOf(rect);
      pen.moveTo(x + LEAST_SELECTION, y);
      pen.arc(x, y, LEAST_SELECTION, 0, 2 * Math.PI);
    }
  }
  pen.lineCap = 'round';
  strokeCased(pen, look.value.accent, 1.6, look.value.ground);
}

/** The edges of a relief's tiles, at a height. */
export function drawTiles(pen: CanvasRenderingContext2D, frame: Frame, { form, plots }: Survey, y: number): void {
  if (TILE_SIDE * frame.scaleAt(frame.focus) < LEAST_TILE) {
    return;
  }
  pen.beginPath();
  for (const { panel, lattice } of plots) {
    for (const [axis, { start, length }] of lattice.entries()) {
      const { along = 'y' } = form.courses[axis] ?? {};
      for (let line = Math.ceil(start / TILE_SIDE) * TILE_SIDE; axis > 0 && line < start + length; line += TILE_SIDE) {
        const { min, max } = boxIn(form, panel, narrowed(lattice, axis, line));
        trace(pen, frame, [
          { ...min, y },
          { ...max, y, [along]: min[along] },
        ]);
      }
    }
  }
  pen.globalAlpha = 0.6;
  strokeCased(pen, '#fff', 1);
  pen.globalAlpha = 1;
}
