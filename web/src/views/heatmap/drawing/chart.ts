// A vector is a thin band of colour, so the room beneath it goes to a chart of its values.

import { formatCount, formatValue } from '../../../ui/format';
import type { Range } from '../color/scale';
import { blockOf, type Size } from '../data/patch';
import { area, type Box, intersect, middle, type Place, type Point } from '../geometry/box';
import { pixelAt, pixelBox, type Viewport, visibleBox } from '../geometry/camera';
import type { Layer } from '../geometry/levels';
import { roundValues } from '../geometry/ticks';
import { type Mark, nearestMark } from './marks';
import { fillCrisp, type Pen } from './pen';

export const BAND_HEIGHT = 48;
/** Room for a number such as −2.5e-10 beside the chart. */
export const CHART_GUTTER = 68;
const GAP = 28;
const LEAST_HEIGHT = 60;
const TICK_SPACING = 60;
const LEAST_TICKS = 2.5;
const DOT = 2;

export function hasChart(matrix: Size): boolean {
  return matrix.rows === 1 && matrix.cols > 1;
}

/** A value, or the one of largest magnitude in a block. */
export interface Sample extends Mark {
  value: number;
}

export interface Chart {
  samples: Sample[];
  /** It spans the samples and zero. */
  range: Range;
  /** In CSS pixels from the plot's top. */
  top: number;
  bottom: number;
  /** The values are the change between two models. */
  isChange?: boolean;
}

/** Charts the layers' finite values in a plot of that height, if it has the room. */
export function chartOf(layers: readonly Layer[], plotHeight: number): Chart | undefined {
  const top = BAND_HEIGHT + GAP;
  if (plotHeight - top < LEAST_HEIGHT || layers.length === 0) {
    return undefined;
  }
  const samples: Sample[] = [];
  const range = { low: 0, high: 0 };
  for (const { patch, cells: shown } of layers) {
    for (let k = 0; k < patch.cols; k++) {
      const { cells, extreme, nonFinite } = blockOf(patch, k);
      if (nonFinite < area(cells) && area(intersect(cells, shown)) > 0) {
        samples.push({ kind: 'extreme', patch, cells, weight: Math.abs(extreme), radius: DOT, value: extreme });
        range.low = Math.min(range.low, extreme);
        range.high = Math.max(range.high, extreme);
      }
    }
  }
  return { samples, range: range.low < range.high ? range : { low: -1, high: 1 }, top, bottom: plotHeight };
}

/** The pixel at which a value is drawn. */
export function heightOf({ range, top, bottom }: Chart, value: number): number {
  // The range's length may be beyond a double, and its ends in units of the larger one are not.
  const unit = Math.max(range.high, -range.low);
  const share = (range.high / unit - value / unit) / (range.high / unit - range.low / unit);
  return top + DOT + share * (bottom - top - 2 * DOT);
}

function dotOf(chart: Chart, view: Viewport, { cells, value }: Sample): Point {
  return { x: pixelAt(view.cols, middle(cells).col), y: heightOf(chart, value) };
}

/** The sample whose dot is under a point, if any. */
export function sampleAt(chart: Chart, view: Viewport, point: Point): Sample | undefined {
  return nearestMark(chart.samples, point, (sample) => dotOf(chart, view, sample));
}

export function drawChart(pen: Pen, view: Viewport, chart: Chart, selected: Place | undefined): void {
  const { context, look } = pen;
  const frame: Box = { ...pixelBox(view, visibleBox(view)), top: chart.top, bottom: chart.bottom };
  drawScale(pen, chart, frame);
  context.save();
  context.beginPath();
  context.rect(frame.left, frame.top, frame.right - frame.left, frame.bottom - frame.top);
  context.clip();
  drawSamples(pen, view, chart);
  if (selected) {
    context.fillStyle = look.accent;
    fillCrisp(pen, pixelAt(view.cols, selected.col + 0.5) - 0.5, frame.top, 1, frame.bottom - frame.top);
  }
  context.restore();
}

function drawScale(pen: Pen, chart: Chart, { top, left, bottom, right }: Box): void {
  const { context, look } = pen;
  context.fillStyle = look.faint;
  context.font = `11px ${look.mono}`;
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  for (const value of roundValues(
    chart.range.low,
    chart.range.high,
    Math.max((bottom - top) / TICK_SPACING, LEAST_TICKS),
  )) {
    const y = heightOf(chart, value);
    context.globalAlpha = value === 0 ? 0.7 : 0.15;
    fillCrisp(pen, left, y - 0.5, right - left, 1);
    context.globalAlpha = 1;
    context.fillText(formatValue(value), left - 7, y + 0.5);
  }
  const widest = chart.samples.reduce((most, { cells }) => Math.max(most, area(cells)), 1);
  context.font = `11px ${look.sans}`;
  context.textAlign = 'left';
  const [one, extreme] = chart.isChange ? ['Δ = B − A', 'Signed extreme Δ'] : ['Value', 'Signed extreme'];
  context.fillText(widest === 1 ? one : `${extreme} of every ${formatCount(widest)} values`, left, top - 10);
}

/** A faint bar shows a value's sign and size. The dot at its end keeps a small value from hiding behind large ones. */
function drawSamples(pen: Pen, view: Viewport, chart: Chart): void {
  const { context, look } = pen;
  const zero = heightOf(chart, 0);
  const [below, above] = chart.isChange ? [look.down, look.up] : [look.negative, look.positive];
  for (const sample of chart.samples) {
    const { x, y } = dotOf(chart, view, sample);
    const width = area(sample.cells) * view.cols.scale * 0.8;
    const dotWidth = Math.max(width, DOT);
    const color = sample.value < 0 ? below : above;
    context.fillStyle = chart.isChange && sample.value === 0 ? look.faint : color;
    context.globalAlpha = 0.25;
    context.fillRect(x - width / 2, zero, width, y - zero);
    context.globalAlpha = 1;
    fillCrisp(pen, x - dotWidth / 2, y - DOT / 2, dotWidth, DOT);
  }
}
