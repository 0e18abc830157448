import type { JSX } from 'preact';
import type { FineHistogram } from '../../api/types';
import { type Brush, inspection } from '../../context';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { barsPath, linePath, type Point } from '../../ui/chart/paths';
import { formatRange, parseRange, type Range, rangeAround } from '../../ui/chart/scale';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';
import { digitsFor } from '../../ui/rounding';
import { distributionZoom, setZoom } from './settings';

const LABELS_APART = 40;
/** A bin with one value must be seen beside one with a million. */
const LEAST_BAR = 2;

/** The bars of a signed change have the colours of their directions, and only those of no change this one. */
export function barColor({ magnitudes }: FineHistogram, isChange: boolean): string {
  if (isChange) {
    return 'var(--data-size)';
  }
  return magnitudes ? 'var(--data-magnitude)' : 'var(--series-1)';
}

function binOf({ edges }: FineHistogram, bin: number): Range {
  return [edges[bin] ?? 0, edges[bin + 1] ?? 0];
}

function heightRange({ heights, gaussian }: FineHistogram, log: boolean): Range {
  const tallest = Math.max(1, ...heights, ...gaussian);
  const shortest = Math.min(tallest / 10, ...heights.filter((height) => height > 0));
  return log ? [Math.max(shortest / 2, 0.4), tallest * 1.5] : [0, tallest * 1.06];
}

function topOf(height: number, { y }: Frame): number {
  return height > 0 ? Math.min(y.pixel(height), y.from - LEAST_BAR) : y.from + 1;
}

function middleOf(histogram: FineHistogram, bin: number, { x }: Frame): number {
  const [low, high] = binOf(histogram, bin);
  return (x.pixel(low) + x.pixel(high)) / 2;
}

/** Runs of bins that share a colour. A bin that is mostly exact zeros has no direction. */
function runsOf(histogram: FineHistogram, isChange: boolean): { first: number; end: number; color: string }[] {
  const { edges, counts, zero, magnitudes } = histogram;
  const plain = barColor(histogram, isChange);
  if (!isChange || magnitudes) {
    return [{ first: 0, end: counts.length, color: plain }];
  }
  const falling = counts.filter((_, bin) => (edges[bin + 1] ?? 0) <= 0).length;
  const [low, high] = binOf(histogram, falling);
  const isStill = low < 0 ? high > 0 : low === 0 && 2 * zero > (counts[falling] ?? Infinity);
  const rising = falling + Number(isStill);
  const runs = [
    { first: 0, end: falling, color: 'var(--change-down)' },
    { first: falling, end: rising, color: plain },
    { first: rising, end: counts.length, color: 'var(--change-up)' },
  ];
  return runs.filter(({ first, end }) => first < end);
}

function draw(histogram: FineHistogram, isChange: boolean, frame: Frame): JSX.Element {
  const { x, y } = frame;
  const edges = histogram.edges.map((edge) => x.pixel(edge));
  const tops = histogram.heights.map((height) => topOf(height, frame));
  const normal = histogram.gaussian.map((height, bin) => ({ x: middleOf(histogram, bin, frame), y: y.pixel(height) }));
  const rules = histogram.quantiles.map(({ value }) => `M${Math.round(x.pixel(value)) + 0.5} ${y.to}V${y.from}`);
  return (
    <>
      {runsOf(histogram, isChange).map(({ first, end, color }) => (
        <path
          key={color}
          class="chart-area"
          style={{ color }}
          d={barsPath(edges.slice(first, end + 1), tops.slice(first, end), y.from + 1)}
        />
      ))}
      <path class="plot-quantile" d={rules.join('')} />
      <path class="chart-line" stroke-dasharray="5 3" d={linePath(normal)} />
    </>
  );
}

/** Where labels would collide, the median wins, and then the outer quantiles. */
function labelQuantiles({ quantiles }: FineHistogram, { x, y }: Frame): JSX.Element[] {
  const urgency = (share: number) => (share === 0.5 ? 1 : Math.abs(share - 0.5));
  const placed: typeof quantiles = [];
  for (const quantile of quantiles.toSorted((a, b) => urgency(b.share) - urgency(a.share))) {
    const isClear = placed.every(({ value }) => Math.abs(x.pixel(value) - x.pixel(quantile.value)) >= LABELS_APART);
    if (isClear && x.shows(quantile.value)) {
      placed.push(quantile);
    }
  }
  return placed.map(({ label, value }) => (
    <text key={label} class="chart-label" x={x.pixel(value)} y={y.to - 5}>
      {label}
    </text>
  ));
}

/** What is counted, as a symbol: w, |w|, Δ or |Δ|. */
export function symbolOf(isChange: boolean, magnitudes: boolean): string {
  const letter = isChange ? 'Δ' : 'w';
  return magnitudes ? `|${letter}|` : letter;
}

function hitBin(histogram: FineHistogram, isChange: boolean, frame: Frame, pointer: Point): Hit | undefined {
  const { edges, counts, heights, gaussian, finite, magnitudes } = histogram;
  const bin = edges.findLastIndex((edge) => edge <= frame.x.value(pointer.x));
  const [count, height = 0, normal] = [counts[bin], heights[bin], gaussian[bin]];
  if (count === undefined) {
    return undefined;
  }
  const [low, high] = binOf(histogram, bin);
  const write = (edge: number) => formatValue(edge, digitsFor(edge, (high - low) / 10));
  const expected = normal !== undefined && count > 0 ? (normal * count) / height : undefined;
  return {
    at: { x: middleOf(histogram, bin, frame), y: topOf(height, frame) },
    readout: (
      <>
        <strong>
          {formatPlural(count, 'value')} ({formatShare(count / finite)})
        </strong>
        <span>
          {write(low)} ≤ {symbolOf(isChange, magnitudes)} &lt; {write(high)}
        </span>
        {expected !== undefined && (
          <span class="muted">
            Gaussian: {expected < 100 ? formatValue(expected) : formatCount(Math.round(expected))}
          </span>
        )}
      </>
    ),
  };
}

/** A brush of magnitudes lies on both sides of a signed axis, and a signed one folds onto an axis of magnitudes. */
function rangesOf(brush: Brush | undefined, magnitudes: boolean): Range[] {
  if (!brush) {
    return [];
  }
  const { low, high } = brush;
  if (magnitudes) {
    return [[Math.max(0, low, -high), Math.max(-low, high)]];
  }
  return brush.magnitudes
    ? [
        [-high, -low],
        [low, high],
      ]
    : [[low, high]];
}

interface Props {
  histogram: FineHistogram;
  isChange: boolean;
  log: boolean;
  brush: Brush | undefined;
}

export function DistributionChart({ histogram, isChange, log, brush }: Props): JSX.Element {
  const { edges, magnitudes, min, max } = histogram;
  const binned: Range = [edges[0] ?? 0, edges.at(-1) ?? 1];
  const fitted =
    min === max ? rangeAround([binned[0], ...rangeAround([min], magnitudes), binned[1]], magnitudes) : binned;
  const range = parseRange(distributionZoom.value, magnitudes) ?? fitted;
  const [least, most] = rangeAround([min, max], magnitudes);
  const setBrush = (marked: Range) => {
    const [low, high] = parseRange(formatRange(marked, magnitudes, 100)) ?? marked;
    // A drag past either end of the frame takes in the whole tail.
    const floor = magnitudes ? 0 : min;
    inspection.setBrush({
      low: marked[0] === range[0] ? Math.min(low, floor) : low,
      high: marked[1] === range[1] ? Math.max(high, max) : high,
      magnitudes,
    });
  };
  const signedTitle = isChange ? 'Δ = B − A' : 'Value';
  return (
    <Chart
      label="Histogram"
      x={{ title: magnitudes ? `Magnitude ${symbolOf(isChange, true)}` : signedTitle, range, log: magnitudes }}
      y={{ title: 'Values per bin', range: heightRange(histogram, log), log, whole: true }}
      limits={[Math.min(least, range[0]), Math.max(most, range[1])]}
      onZoom={(zoom) => setZoom(distributionZoom, zoom, magnitudes)}
      onBrush={setBrush}
      brush={rangesOf(brush, magnitudes)}
      draw={(frame) => draw(histogram, isChange, frame)}
      annotate={(frame) => labelQuantiles(histogram, frame)}
      hit={(frame, pointer) => hitBin(histogram, isChange, frame, pointer)}
    />
  );
}
