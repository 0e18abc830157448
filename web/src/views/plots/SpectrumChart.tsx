import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RoundingFloor, Spectrum } from '../../api/types';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import type { LegendEntry } from '../../ui/chart/Legend';
import { dotsPath, linePath, type Point } from '../../ui/chart/paths';
import { type Axis, parseRange, type Range, rangeAround } from '../../ui/chart/scale';
import { clamp } from '../../ui/clamp';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';
import { noiseSpectrum } from './noise';
import { rankOf } from './rank';
import { rankAxis, setZoom, sigmaAxis, spectrumZoom } from './settings';

const SIGMA = 'var(--series-1)';
const ENERGY = 'var(--series-2)';
const NOISE = { color: 'var(--text-muted)', dash: '5 3' };
const ROUNDING = { color: 'var(--text-faint)', dash: '1.5 3' };
const FLOOR = 'var(--data-size)';
/** A value gets a dot if it lies so many pixels from the next. */
const DOTS_APART = 4;

const ENERGY_AXIS: Axis = {
  title: 'Cumulative energy',
  range: [0, 1.02],
  ticks: () => [0, 0.25, 0.5, 0.75, 1].map((value) => ({ value, label: `${100 * value}%` })),
};

/** For each rank, the share of Σσ² that the values up to it hold. */
export function energyShares({ values, energy }: Spectrum): number[] {
  let sum = 0;
  return values.map((value) => {
    sum += value * value;
    return Math.min(1, sum / energy);
  });
}

function reachesRounding({ values, noiseFloor }: Spectrum): boolean {
  return (values.at(-1) ?? 0) < noiseFloor;
}

function floorEntry({ dtype }: RoundingFloor): LegendEntry {
  const tip = `Storing B as ${dtype} adds noise to Δ, whose singular values reach no higher than about this.`;
  return { label: `Rounding floor of ${dtype}`, tip, color: FLOOR, shape: 'area' };
}

export function spectrumLegend(spectrum: Spectrum, floor: RoundingFloor | undefined): LegendEntry[] {
  const { rows, cols, values, estimate } = spectrum;
  const all = formatPlural(Math.min(rows, cols), 'singular value');
  const which = values.length < Math.min(rows, cols) ? `The largest ${formatCount(values.length)} of ${all}` : all;
  return [
    { label: estimate ? `${which}, estimated` : which, color: SIGMA },
    { label: 'Cumulative energy', color: ENERGY, tip: 'The share of Σσ² that a reconstruction of that rank keeps.' },
    {
      label: 'Random matrix of the same shape and RMS',
      tip: 'The Marchenko–Pastur law. Values above its top are more than independent noise would give.',
      ...NOISE,
    },
    ...(floor ? [floorEntry(floor)] : []),
    ...(reachesRounding(spectrum) ? [{ label: 'Below this, only rounding', ...ROUNDING }] : []),
  ];
}

interface Curves {
  spectrum: Spectrum;
  shares: number[];
  noise: number[];
}

function draw({ spectrum, shares, noise }: Curves, { x, y, right }: Frame): JSX.Element {
  const along = (values: number[], scale = y) =>
    values.map((value, k) => ({ x: x.pixel(k + 1), y: scale.pixel(value) }));
  const points = along(spectrum.values);
  const isApart = (point: Point, k: number) => {
    const next = points[k + 1] ?? points[k - 1];
    return !next || Math.hypot(next.x - point.x, next.y - point.y) >= DOTS_APART;
  };
  const floor = reachesRounding(spectrum) ? `M${x.from} ${y.pixel(spectrum.noiseFloor)}H${x.to}` : '';
  return (
    <>
      <path class="chart-line" style={{ color: ROUNDING.color }} stroke-dasharray={ROUNDING.dash} d={floor} />
      <path
        class="chart-line"
        style={{ color: NOISE.color }}
        stroke-dasharray={NOISE.dash}
        d={linePath(along(noise))}
      />
      <path class="chart-line" style={{ color: ENERGY }} d={linePath(along(shares, right))} />
      <path class="chart-line" style={{ color: SIGMA }} d={linePath(points)} />
      <path class="chart-dots" style={{ color: SIGMA }} d={dotsPath(points.filter(isApart))} />
    </>
  );
}

/** Shades what rounding could have made, and marks the rank at which the values drop into it. */
function drawFloor(spectrum: Spectrum, floor: RoundingFloor, { x, y }: Frame): JSX.Element {
  const top = clamp(y.pixel(floor.edge), y.to, y.from);
  const rank = rankOf(spectrum, floor.edge);
  const at = x.pixel((rank ?? 0) + 0.5);
  return (
    <g style={{ color: FLOOR }}>
      <path class="chart-area plot-floor" d={`M${x.from} ${top}H${x.to}V${y.from + 1}H${x.from}Z`} />
      {rank !== undefined && (
        <>
          <path class="plot-quantile" d={`M${at} ${y.to}V${y.from}`} />
          <text x={at + 6} y={y.from - 8}>
            rank {formatCount(rank)}
          </text>
        </>
      )}
    </g>
  );
}

function hitRank({ spectrum, shares }: Curves, { x, y }: Frame, pointer: Point): Hit & { rank: number } {
  const rank = clamp(Math.round(x.value(pointer.x)), 1, shares.length);
  const [value = 0, share = 0] = [spectrum.values[rank - 1], shares[rank - 1]];
  return {
    rank,
    at: { x: x.pixel(rank), y: Math.min(y.pixel(value), y.from) },
    readout: (
      <>
        <strong>
          σ<sub>{rank}</sub> {spectrum.estimate ? '≈' : '='} {formatValue(value, spectrum.estimate ? 3 : 5)}
        </strong>
        <span>
          Rank {formatCount(rank)} keeps {formatShare(share)} of the energy
        </span>
        <span class="muted">Click to see that reconstruction</span>
      </>
    ),
  };
}

export function SpectrumChart({
  spectrum,
  isChange,
  floor,
  onPick,
}: {
  spectrum: Spectrum;
  isChange: boolean;
  floor: RoundingFloor | undefined;
  onPick: (rank: number) => void;
}): JSX.Element {
  const { rows, cols, energy, values, noiseFloor } = spectrum;
  const curves = useMemo(
    () => ({ spectrum, shares: energyShares(spectrum), noise: noiseSpectrum(rows, cols, energy, values.length) }),
    [spectrum],
  );
  const [logRank, logSigma] = [rankAxis.value === 'log', sigmaAxis.value === 'log'];
  const limits = rangeAround([1, values.length], logRank);
  const margin = Math.max(0.5, values.length / 100);
  const fitted: Range = logRank ? limits : [1 - margin, values.length + margin];
  const range = parseRange(spectrumZoom.value, logRank) ?? fitted;
  const isInRange = (_: number, k: number) => k + 1 >= range[0] && k + 1 <= range[1];
  // Values that are only rounding would squeeze the rest into a sliver of a log axis.
  const shown = values.filter(isInRange).map((value) => (logSigma ? Math.max(value, noiseFloor / 10) : value));
  const [low, high] = rangeAround([...shown, ...curves.noise.filter(isInRange).slice(0, 1)], logSigma);
  return (
    <Chart
      label="Spectrum"
      x={{ title: 'Rank', range, log: logRank, whole: true }}
      y={{ title: `Singular value σ${isChange ? ' of Δ' : ''}`, range: [logSigma ? low : 0, high], log: logSigma }}
      right={ENERGY_AXIS}
      limits={fitted}
      onZoom={(zoom) => setZoom(spectrumZoom, zoom, logRank)}
      draw={(frame) => (
        <>
          {floor && drawFloor(spectrum, floor, frame)}
          {draw(curves, frame)}
        </>
      )}
      hit={(frame, pointer) => {
        const hit = hitRank(curves, frame, pointer);
        return { ...hit, pick: () => onPick(hit.rank) };
      }}
    />
  );
}
