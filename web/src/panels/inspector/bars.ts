// The geometry of the Inspector's histograms. Places along an axis are shares of its length, from 0 to 1.
import type { Histogram, Octaves } from '../../api/types';
import { formatCompact, formatValue } from '../../ui/format';
import { digitsFor, roundStep } from '../../ui/rounding';

export type CountScale = 'linear' | 'log';

export interface Tick {
  at: number;
  label: string;
}

export interface Bar {
  count: number;
  /** Words for the values that it counts. */
  range: string;
  tone: 'negative' | 'positive' | 'magnitude' | 'rest';
}

export interface Chart {
  bars: Bar[];
  ticks: Tick[];
  /** Where a value falls along the bars. It is outside 0 to 1, or NaN, for one that they do not count. */
  place: (value: number) => number;
}

// The next round number is beyond float64.
const largestStep = 1e308;

/** Round values from low to high, with at most intervals steps between those ends. */
export function roundTicks(low: number, high: number, intervals: number): { value: number; label: string }[] {
  const step = Math.min(roundStep(high / intervals - low / intervals), largestStep);
  if (!(step > 0)) {
    return [];
  }
  const digits = digitsFor(Math.max(Math.abs(low), Math.abs(high)), step);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: intervals + 1 }, (_, k) => (first + k) * step);
  return [...new Set(values)]
    .filter((value) => value <= high)
    .map((value) => ({ value, label: formatValue(value, digits) }));
}

export function signedChart({ start, width, counts }: Histogram, isChange = false): Chart {
  // Halves keep a span from −max to max of float64 finite.
  const edge = (bin: number): number => 2 * (start / 2 + (width / 2) * bin);
  const place = (value: number): number => (value / width - start / width) / counts.length;
  const end = Math.min(edge(counts.length), Number.MAX_VALUE);
  const digits = Math.max(3, digitsFor(Math.max(Math.abs(start), Math.abs(end)), width));
  const toneOf = (bin: number): Bar['tone'] => {
    // The unchanged values lie in this bin, and must not read as a rise.
    if (isChange && edge(bin) <= 0 && edge(bin + 1) > 0) {
      return 'rest';
    }
    return edge(bin + 0.5) < 0 ? 'negative' : 'positive';
  };
  const bars = counts.map(
    (count, bin): Bar => ({
      count,
      range: `${formatValue(edge(bin), digits)} to ${formatValue(edge(bin + 1), digits)}`,
      tone: toneOf(bin),
    }),
  );
  const many = roundTicks(start, end, 7);
  const ticks = many.some(({ label }) => label.length > 6) ? roundTicks(start, end, 3) : many;
  return { bars, place, ticks: ticks.map(({ value, label }) => ({ at: place(value), label })) };
}

function power(exponent: number): string {
  const raised = [...String(exponent)].map((digit) => (digit === '-' ? '⁻' : '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(digit)]));
  return `2${raised.join('')}`;
}

/** Zeros first, then the magnitudes under the last octave, then the octaves from small to large. */
export function octaveChart({ top, counts, smaller, zero }: Octaves): Chart {
  const bottom = top - counts.length + 1;
  const octaves = counts.toReversed().map((count, k): Bar => {
    const exponent = bottom + k;
    const range = `${formatValue(2 ** exponent)} to ${formatValue(2 ** (exponent + 1))} (${power(exponent)} up)`;
    return { count, range, tone: 'magnitude' };
  });
  const rest: Bar[] = [
    { count: zero, range: 'Exactly 0', tone: 'rest' },
    { count: smaller, range: `Not 0, but under ${formatValue(2 ** bottom)}`, tone: 'rest' },
  ];
  const bars = [...rest, ...octaves];
  const placeOf = (exponent: number): number => (rest.length + exponent - bottom) / bars.length;
  const decades = roundTicks(bottom * Math.log10(2), (top + 1) * Math.log10(2), 5);
  const ticks = decades.map(({ value }) => ({
    at: placeOf(value / Math.log10(2)),
    label: formatValue(10 ** value, 1),
  }));
  return {
    bars,
    ticks: [{ at: 0.5 / bars.length, label: '0' }, ...ticks.filter(({ at }) => at > 2.5 / bars.length)],
    place: (value) =>
      value === 0 ? 0.5 / bars.length : Math.max(placeOf(Math.log2(Math.abs(value))), 1.5 / bars.length),
  };
}

/** How tall a count stands beside the tallest. On the log scale a count of one still shows. */
export function heightOf(count: number, tallest: number, scale: CountScale): number {
  if (count === 0) {
    return 0;
  }
  return scale === 'linear' ? count / tallest : Math.log(2 * count) / Math.log(2 * tallest);
}

export function countTicks(tallest: number, scale: CountScale): Tick[] {
  const decades = Math.floor(Math.log10(tallest)) + 1;
  const stride = Math.ceil(decades / 4);
  const counts =
    scale === 'log'
      ? Array.from({ length: Math.ceil(decades / stride) }, (_, k) => 10 ** (k * stride))
      : roundTicks(0, tallest, 4).map(({ value }) => value);
  return counts
    .filter(Number.isInteger)
    .map((count) => ({ at: heightOf(count, tallest, scale), label: formatCompact(count) }));
}
