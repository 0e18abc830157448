import type { Norms } from '../../../api/types';
import { formatValue } from '../../../ui/format';
import { type Pen, snap } from '../drawing/pen';
import { LANE, type Lane, MARGIN, TICK } from '../edges';
import type { Axis } from '../geometry/axis';
import type { Box } from '../geometry/box';
import { pixelAt, pixelBox, type Viewport, visibleBox } from '../geometry/camera';
import { ceilingOf, type NormBin } from './norms';

/** The solid end of a bar whose norms are all alike. */
const TIP = 1.5;
/** Bars of this width stand apart. */
const LEAST_BAR = 6;
const THIN_BAR = 2;

/** The norms along one edge. */
export interface Strip {
  axis: Axis;
  lane: Lane;
  bins: NormBin[];
  whole: Norms;
  /** The norms are of a change. Many may be near zero, and the few large ones are what matters. */
  isChange: boolean;
}

function frameOf(view: Viewport, { axis, lane }: Strip): Box {
  const picture = pixelBox(view, visibleBox(view));
  return axis === 'rows'
    ? { ...picture, left: picture.right + lane.near, right: picture.right + lane.far }
    : { ...picture, top: picture.bottom + lane.near, bottom: picture.bottom + lane.far };
}

/** Draws a bar for each bin: faint up to its least norm, and solid from there to its greatest. */
export function drawStrip(pen: Pen, view: Viewport, strip: Strip, lit: readonly [start: number, end: number][]): void {
  const { context, look, pixelRatio } = pen;
  const { axis, lane, bins, whole } = strip;
  const frame = frameOf(view, strip);
  const ceiling = strip.isChange ? whole.greatest : ceilingOf(whole);
  const [first, last] = axis === 'rows' ? [frame.top, frame.bottom] : [frame.left, frame.right];

  const depth = lane.far - lane.near;
  const lengthOf = (norm: number) => (norm > 0 ? Math.min(norm / ceiling, 1) * (depth - TIP) : 0);

  function fillBar({ start, end }: NormBin, near: number, far: number): void {
    const from = snap(pen, Math.max(pixelAt(view[axis], start), first));
    const to = snap(pen, Math.min(pixelAt(view[axis], end), last));
    const width = Math.max(to - from - (view[axis].scale >= LEAST_BAR ? 1 : 0), 1 / pixelRatio);
    if (axis === 'rows') {
      context.fillRect(snap(pen, frame.left) + near, from, far - near, width);
    } else {
      context.fillRect(from, snap(pen, frame.bottom) - far, width, far - near);
    }
  }

  context.fillStyle = look.faint;
  context.globalAlpha = 0.06;
  context.fillRect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
  for (const [k, bin] of bins.entries()) {
    const { start, end, high } = bin;
    // Thin bars reach down to their neighbours, or a spike would be a lone dot.
    const neighbours = view[axis].scale < THIN_BAR ? [bins[k - 1], bins[k + 1]] : [];
    const low = Math.min(bin.low, ...neighbours.map((other) => other?.high ?? high));
    const isLit = lit.some(([from, to]) => start < to && end > from);
    const color = high > ceiling ? look.text : look.faint;
    context.fillStyle = isLit ? look.accent : color;
    context.globalAlpha = isLit || high > ceiling ? 0.7 : 0.2;
    fillBar(bin, 0, lengthOf(low));
    context.globalAlpha = 1;
    fillBar(bin, lengthOf(low), lengthOf(high) + TIP);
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
