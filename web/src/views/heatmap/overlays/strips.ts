import type { Norms } from '../../../api/types';
import { formatValue } from '../../../ui/format';
import type { Box } from '../box';
import { pixelAt, pixelBox, type Viewport, visibleBox } from '../camera';
import { type Axis, LANE, type Lane, MARGIN, TICK } from '../edges';
import { type Pen, snap } from '../pen';
import { ceilingOf, type NormBin } from './norms';

/** The norms along one edge. */
export interface Strip {
  axis: Axis;
  lane: Lane;
  bins: NormBin[];
  whole: Norms;
}

function frameOf(view: Viewport, { axis, lane }: Strip): Box {
  const picture = pixelBox(view, visibleBox(view));
  return axis === 'rows'
    ? { ...picture, left: picture.right + lane.near, right: picture.right + lane.far }
    : { ...picture, top: picture.bottom + lane.near, bottom: picture.bottom + lane.far };
}

/** Draws a bar for each bin: solid up to its least norm, and lighter from there to its greatest. */
export function drawStrip(pen: Pen, view: Viewport, strip: Strip, lit: readonly [start: number, end: number][]): void {
  const { context, look, pixelRatio } = pen;
  const { axis, lane, bins, whole } = strip;
  const frame = frameOf(view, strip);
  const ceiling = ceilingOf(whole);
  const [first, last] = axis === 'rows' ? [frame.top, frame.bottom] : [frame.left, frame.right];

  function fillBar(start: number, end: number, norm: number, color: string, alpha: number): void {
    const from = snap(pen, Math.max(pixelAt(view[axis], start), first));
    const to = snap(pen, Math.min(pixelAt(view[axis], end), last));
    const width = Math.max(to - from - (to - from > 6 ? 1 : 0), 1 / pixelRatio);
    const length = norm > 0 ? Math.min(norm / ceiling, 1) * (lane.far - lane.near) : 0;
    context.fillStyle = color;
    context.globalAlpha = alpha;
    if (axis === 'rows') {
      context.fillRect(snap(pen, frame.left), from, length, width);
    } else {
      context.fillRect(from, snap(pen, frame.bottom) - length, width, length);
    }
  }

  context.fillStyle = look.faint;
  context.globalAlpha = 0.08;
  context.fillRect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
  for (const { start, end, low, high } of bins) {
    const isLit = lit.some(([from, to]) => start < to && end > from);
    const color = isLit ? look.accent : high > ceiling ? look.text : look.faint;
    fillBar(start, end, high, color, isLit || high > ceiling ? 1 : 0.5);
    fillBar(start, end, low, color, 0.55);
  }
  context.globalAlpha = 1;
  drawScale(pen, axis, frame, `${ceiling < whole.greatest ? '≥' : ''}${formatValue(ceiling, 2)}`);
}

/** Names the strip, and the norm at its far side, in the corner that the rulers leave free. */
function drawScale({ context, look }: Pen, axis: Axis, frame: Box, ceiling: string): void {
  const x = axis === 'rows' ? frame.right : frame.left - TICK - 3;
  const numberY = axis === 'rows' ? frame.top - TICK - LANE / 2 + 1 : frame.top + MARGIN;
  const nameY = axis === 'rows' ? numberY - 14 : numberY + 14;
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  context.fillStyle = look.faint;
  context.font = `10px ${look.mono}`;
  context.fillText(ceiling, x, numberY);
  context.font = `10px ${look.sans}`;
  context.fillText('norm', x, nameY);
}
