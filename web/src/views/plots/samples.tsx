// A signal's values as points, and the ways to draw them.
import type { JSX } from 'preact';
import type { Signal } from '../../api/types';
import type { Frame } from '../../ui/chart/Chart';
import { dotsPath, formatPoint, linePath, type Point } from '../../ui/chart/paths';

/** Dots are drawn once they lie so many pixels apart. */
const DOTS_APART = 6;

/** A value at its place. One that is not finite has none. */
export interface Sample {
  place: number;
  value?: number;
}

/** Each bucket's extremes in their order, and its NaN. */
export function samplesOf({ buckets }: Signal): Sample[] {
  return buckets.flatMap(({ min, max, minAt, maxAt, nonFiniteAt }) => {
    const samples = [
      { place: minAt, value: min },
      { place: maxAt === minAt ? -1 : maxAt, value: max },
      { place: nonFiniteAt },
    ];
    return samples.filter(({ place }) => place >= 0).sort((a, b) => a.place - b.place);
  });
}

export function pointOf({ place, value }: Sample, { x, y }: Frame): Point {
  return { x: x.pixel(place), y: value === undefined ? y.to + 6 : y.pixel(value) };
}

function isRoomy(step: number, { x }: Frame): boolean {
  return step === 1 && (x.to - x.from) / (x.axis.range[1] - x.axis.range[0]) >= DOTS_APART;
}

export function drawZero({ x, y }: Frame): JSX.Element {
  return <path class="chart-rule" d={`M${x.from} ${Math.round(y.pixel(0)) + 0.5}H${x.to}`} />;
}

export function drawFaults(samples: readonly Sample[], frame: Frame): JSX.Element {
  const faults = samples.filter(({ value }) => value === undefined).map((sample) => pointOf(sample, frame));
  return (
    <g class="plot-faults">
      <path class="chart-line" opacity={0.45} d={faults.map((at) => `M${at.x} ${at.y}V${frame.y.from}`).join('')} />
      <path class="chart-dots" d={dotsPath(faults)} />
    </g>
  );
}

export function drawLine(
  samples: readonly Sample[],
  step: number,
  color: string,
  frame: Frame,
  widening = 0,
): JSX.Element {
  // A lone NaN among the values of a bucket is no gap in the line.
  const drawn = samples.filter(({ value }) => step === 1 || value !== undefined);
  const points = drawn.map((sample) => (sample.value === undefined ? undefined : pointOf(sample, frame)));
  const hasRoom = isRoomy(step, frame);
  const dots = points.filter((point, k): point is Point => !!point && (hasRoom || !(points[k - 1] || points[k + 1])));
  return (
    <g style={{ color }}>
      <path class="chart-line" style={{ strokeWidth: (hasRoom ? 1.5 : 1) + widening }} d={linePath(points)} />
      <path class="chart-dots" style={{ strokeWidth: 5 + 2 * widening }} d={dotsPath(dots)} />
    </g>
  );
}

/** Each change is a stem from zero, so an unchanged stretch is bare. A lone one gets a dot, lest it be missed. */
export function drawStems(samples: readonly Sample[], step: number, frame: Frame): JSX.Element[] {
  const zero = frame.y.pixel(0).toFixed(1);
  const changed = samples.filter(({ value }) => value);
  const hasDots = isRoomy(step, frame) || changed.length * 4 * DOTS_APART <= frame.x.to - frame.x.from;
  return [1, -1].map((sign) => {
    const tips = changed.filter(({ value = 0 }) => Math.sign(value) === sign).map((sample) => pointOf(sample, frame));
    return (
      <g key={sign} class={sign > 0 ? 'change-up' : 'change-down'}>
        <path
          class="chart-line"
          style={{ strokeWidth: hasDots ? 1.5 : 1 }}
          d={tips.map((tip) => `M${formatPoint(tip)}V${zero}`).join('')}
        />
        {hasDots && <path class="chart-dots" d={dotsPath(tips)} />}
      </g>
    );
  });
}
