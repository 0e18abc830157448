// The norms of the rows and columns in view, in bins of about a pixel.
import type { Norms } from '../../../api/types';
import { type Track, visibleSpan } from '../geometry/camera';

export const PAGE_BINS = 1024;

/** A run of lines whose norms are fetched together. */
export interface Run {
  first: number;
  count: number;
}

export interface NormBin {
  start: number;
  end: number;
  low: number;
  high: number;
  /** The line whose norm is high. */
  highAt: number;
}

/** The pages that cover a view with bins no smaller than a pixel. They are aligned, so that a small drag needs none. */
export function runsOver(track: Track): Run[] {
  const count = PAGE_BINS * 2 ** Math.max(Math.ceil(-Math.log2(track.scale)), 0);
  const [start, end] = visibleSpan(track);
  const runs: Run[] = [];
  for (let first = Math.floor(start / count) * count; first < end; first += count) {
    runs.push({ first, count });
  }
  return runs;
}

export function wholeRun(cells: number): Run {
  return { first: 0, count: Math.max(2 ** Math.ceil(Math.log2(cells)), PAGE_BINS) };
}

export function binsInView(pages: readonly Norms[], track: Track): NormBin[] {
  const [viewStart, viewEnd] = visibleSpan(track);
  const bins = pages.flatMap(({ first, step, low, high, highAt }) =>
    highAt.map((line, k) => {
      const start = first + k * step;
      return { start, end: Math.min(start + step, track.cells), low: low[k] ?? 0, high: high[k] ?? 0, highAt: line };
    }),
  );
  return bins.filter(({ start, end }) => end > viewStart && start < viewEnd);
}

/** A spike one pixel wide is hard to hit, so it draws the pointer from this far away. */
const REACH = 3;

/** What a position is aimed at: its line where lines can be made out, and otherwise the greatest within reach. */
export function binAt(bins: readonly NormBin[], track: Track, position: number): NormBin | undefined {
  const reach = track.scale >= REACH ? 0 : REACH / track.scale;
  const near = bins.filter(({ start, end }) => end > position - reach && start <= position + reach);
  const [greatest] = near.toSorted((a, b) => b.high - a.high);
  if (!greatest) {
    return undefined;
  }
  const low = Math.min(...near.map((bin) => bin.low));
  return { ...greatest, low, start: near[0]?.start ?? 0, end: near.at(-1)?.end ?? 0 };
}

/** A few huge norms would flatten all others, so a strip ends at this multiple of the median. */
const MOST_MEDIANS = 6;

/** The norm at which a bar fills its strip. */
export function ceilingOf({ median, greatest }: Norms): number {
  return median > 0 ? Math.min(greatest, median * MOST_MEDIANS) : greatest;
}
