import { clamp } from '../clamp';
import { formatCount, formatValue } from '../format';
import { digitsFor } from '../rounding';

export type Range = readonly [low: number, high: number];

export interface Tick {
  value: number;
  label: string;
}

export interface Axis {
  title: string;
  range: Range;
  /** A logarithmic axis needs a range above zero. */
  log?: boolean;
  /** Ticks fall on whole numbers. */
  whole?: boolean;
  /** Takes the place of round numbers. It is told how many ticks there is room for. */
  ticks?: (room: number) => Tick[];
}

/** Pixels are kept within this, since browsers misdraw paths that reach much further. */
const FARTHEST_PIXEL = 1e6;

/** Lays an axis from one pixel to another. */
export class Scale {
  private readonly low: number;
  private readonly high: number;

  constructor(
    readonly axis: Axis,
    readonly from: number,
    readonly to: number,
  ) {
    this.low = this.straighten(axis.range[0]);
    this.high = this.straighten(axis.range[1]);
  }

  pixel(value: number): number {
    const pixel = this.from + this.shareOf(value) * (this.to - this.from);
    return clamp(pixel, -FARTHEST_PIXEL, FARTHEST_PIXEL);
  }

  value(pixel: number): number {
    return this.valueAtShare((pixel - this.from) / (this.to - this.from));
  }

  shows(value: number): boolean {
    return value >= this.axis.range[0] && value <= this.axis.range[1];
  }

  /** The range magnified about a pixel. */
  zoomed(factor: number, pixel = (this.from + this.to) / 2): Range {
    return [this.value(pixel + (this.from - pixel) / factor), this.value(pixel + (this.to - pixel) / factor)];
  }

  /** The range once the picture is dragged by so many pixels. */
  dragged(pixels: number): Range {
    return [this.value(this.from - pixels), this.value(this.to - pixels)];
  }

  /** Slides a range into the limits, and cuts it only if it is wider than they are. */
  confine(range: Range, limits: Range): Range {
    const [least, most] = [this.shareOf(limits[0]), this.shareOf(limits[1])];
    const [low, high] = [this.shareOf(range[0]), this.shareOf(range[1])];
    if (high - low >= most - least) {
      return limits;
    }
    if (low < least) {
      return [limits[0], this.valueAtShare(least + high - low)];
    }
    return high > most ? [this.valueAtShare(most - high + low), limits[1]] : range;
  }

  ticks(pixelsApart: number): Tick[] {
    const room = Math.max(2, Math.abs(this.to - this.from) / pixelsApart);
    const { range, log, whole = false, ticks } = this.axis;
    const all = ticks?.(room) ?? (log ? logTicks(range, room, whole) : roundTicks(range, room, whole));
    return all.filter(({ value }) => this.shows(value));
  }

  /** Halving keeps the distance between the largest floats finite. */
  private straighten(value: number): number {
    return this.axis.log ? Math.log10(Math.max(value, Number.MIN_VALUE)) : value / 2;
  }

  private shareOf(value: number): number {
    return (this.straighten(value) - this.low) / (this.high - this.low);
  }

  private valueAtShare(share: number): number {
    const straight = this.low + share * (this.high - this.low);
    return this.axis.log ? 10 ** straight : straight * 2;
  }
}

/** At most about so many multiples of 1, 2 or 5 times a power of ten. */
export function roundTicks([low, high]: Range, room: number, whole = false): Tick[] {
  const least = Math.max(high / room - low / room, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 2 * room) || 0;
  return Array.from({ length }, (_, k) => {
    const value = (first + k) * step;
    return { value, label: whole ? formatCount(value + 0) : formatValue(value, digitsFor(value, power)) };
  });
}

function logTicks(range: Range, room: number, whole: boolean): Tick[] {
  const [low, high] = [Math.log10(range[0]), Math.log10(range[1])];
  if (high - low < 1) {
    return roundTicks(range, room * 0.6, whole);
  }
  const stride = Math.ceil((high - low) / room);
  const multiples = (high - low) * 3 <= room ? [1, 2, 5] : [1];
  const ticks: Tick[] = [];
  for (let power = Math.floor(low / stride) * stride; power <= high; power += stride) {
    for (const multiple of multiples) {
      const value = Number(`${multiple}e${power}`);
      ticks.push({ value, label: value >= 1 && value < 1e6 ? formatCount(value) : formatValue(value, 1) });
    }
  }
  return ticks.filter(({ value }) => !whole || value >= 1);
}

/** A range with room around the values. It is never empty, even if they are all the same or there are none. */
export function rangeAround(values: readonly number[], log = false): Range {
  const usable = values.filter((value) => !log || value > 0);
  if (usable.length === 0) {
    return log ? [0.1, 10] : [-1, 1];
  }
  const low = usable.reduce((least, value) => Math.min(least, value));
  const high = usable.reduce((most, value) => Math.max(most, value));
  if (log) {
    const margin = low === high ? 2 : 10 ** (0.05 * (Math.log10(high) - Math.log10(low)));
    return [Math.max(low / margin, Number.MIN_VALUE), Math.min(high * margin, Number.MAX_VALUE)];
  }
  const margin = 0.05 * high - 0.05 * low || Math.abs(high) / 2 || 1;
  return [Math.max(low - margin, -Number.MAX_VALUE), Math.min(high + margin, Number.MAX_VALUE)];
}

/** Reads "low,high". */
export function parseRange(text: string | undefined, log = false): Range | undefined {
  const [low = Number.NaN, high = Number.NaN] = text?.split(',').map(Number.parseFloat) ?? [];
  const isRange = Number.isFinite(low) && Number.isFinite(high) && low < high;
  return isRange && (!log || low > 0) ? [low, high] : undefined;
}

/** Writes "low,high", rounded to one of so many parts of the range: unless told, more than any screen has pixels. */
export function formatRange([low, high]: Range, log = false, parts = 1e4): string {
  const width = high - low;
  const round = (value: number) => {
    const step = (log ? Math.min(width, value) : width) / parts;
    return Number(value.toPrecision(digitsFor(value, step)));
  };
  return `${round(low)},${round(high)}`;
}
