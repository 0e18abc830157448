import type { Axis, Band, Layout } from '../../../api/types';
import { roundStep } from '../../../ui/rounding';
import { type Track, visibleSpan } from './camera';

/** Round numbers from low to high, with at most so many steps between them. The range must hold zero. */
export function roundValues(low: number, high: number, mostSteps: number): number[] {
  const step = roundStep(high / mostSteps - low / mostSteps);
  if (!(step > 0 && Number.isFinite(step))) {
    return [0];
  }
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

/** Round row or column numbers in view, at least so many pixels apart. */
export function ticksOf(track: Track, spacing: number): number[] {
  const step = roundStep(Math.max(spacing / track.scale, 1));
  const [start, end] = visibleSpan(track);
  const ticks: number[] = [];
  // A tick stands at its cell's middle.
  for (let index = Math.ceil(Math.max(start - 0.5, 0) / step) * step; index + 0.5 <= end; index += step) {
    ticks.push(index);
  }
  return ticks;
}

/** What the rows or the columns of a layout mean. Bands are measured in cells. */
export interface Side {
  title: string;
  bands: Band[];
}

/** Describes the tensor's axes from first to before end, which the layout runs together. */
function sideOf(shape: readonly number[], axes: readonly Axis[], first: number, end: number): Side {
  const lengths = shape.slice(first, end);
  const names = lengths.map((_, k) => axes[first + k]?.meaning || `axis ${first + k}`);
  const stride = lengths.slice(1).reduce((product, length) => product * length, 1);
  const bands = (first < end ? (axes[first]?.bands ?? []) : []).map((band) => ({
    ...band,
    start: band.start * stride,
    length: band.length * stride,
    unitLength: band.unitLength * stride,
  }));
  // Narrow units show only their numbers, so the title says what they count.
  const units = new Set(bands.filter((band) => band.unitLength > 0).map((band) => band.unit));
  const division = units.size > 0 ? `, by ${[...units].join(' and ')}` : '';
  if (bands.length === 0 && stride > 1) {
    // Each step of the outermost axis is a unit, such as one input channel's window of a convolution.
    const unit = axes[first]?.meaning || `axis ${first} =`;
    bands.push({ label: '', start: 0, length: (lengths[0] ?? 0) * stride, unit, unitLength: stride });
  }
  return { title: names.join(' × ') + division, bands };
}

export interface Sides {
  matrices: Side;
  rows: Side;
  cols: Side;
}

export function sidesOf(shape: readonly number[], axes: readonly Axis[], layout: Layout): Sides {
  return {
    matrices: sideOf(shape, axes, 0, layout.rowAxis),
    rows: sideOf(shape, axes, layout.rowAxis, layout.colAxis),
    cols: sideOf(shape, axes, layout.colAxis, shape.length),
  };
}

/** A labelled stretch of an axis. Its labels run from the fullest to the shortest. */
export interface Segment {
  start: number;
  end: number;
  labels: string[];
}

/** The fused parts of an axis, such as q, k and v. */
export function partsOf(bands: readonly Band[]): Segment[] {
  return bands
    .filter((band) => band.label !== '' && bands.length > 1)
    .map((band) => ({ start: band.start, end: band.start + band.length, labels: [band.label] }));
}

/** Units such as heads are drawn once each takes this many pixels. */
export const LEAST_UNIT = 10;

/** The units in view, such as heads, where each takes at least so many pixels. */
export function unitsOf(bands: readonly Band[], track: Track, leastPixels: number): Segment[] {
  const [viewStart, viewEnd] = visibleSpan(track);
  const units: Segment[] = [];
  for (const { start, length, unit, unitLength } of bands) {
    if (unitLength * track.scale < leastPixels) {
      continue;
    }
    const end = Math.min(start + length, viewEnd);
    for (let k = Math.max(Math.floor((viewStart - start) / unitLength), 0); start + k * unitLength < end; k++) {
      units.push({
        start: start + k * unitLength,
        end: start + (k + 1) * unitLength,
        labels: [`${unit} ${k}`, `${k}`],
      });
    }
  }
  return units;
}

/** Names the part and the unit that hold a row or column, such as k and head 3. */
export function bandsAt(bands: readonly Band[], index: number): string[] {
  const band = bands.find(({ start, length }) => index >= start && index < start + length);
  if (!band) {
    return [];
  }
  const unit = band.unitLength > 0 ? `${band.unit} ${Math.floor((index - band.start) / band.unitLength)}` : '';
  return [band.label, unit].filter(Boolean);
}
