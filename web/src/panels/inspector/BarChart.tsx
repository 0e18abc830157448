import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount, formatShare } from '../../ui/format';
import { showsChange } from '../../views/change';
import { type Chart, type CountScale, countTicks, heightOf } from './bars';

// A bin that is not empty never looks so.
const leastHeight = 0.012;
const tones = ['negative', 'positive', 'magnitude', 'rest'];

interface BarChartProps {
  label: string;
  chart: Chart;
  scale: CountScale;
  /** What a bar's share is of. */
  total: number;
  /** The selected value. */
  marked: number | undefined;
  /** The caption, while the pointer is over no bar. */
  children: ComponentChildren;
}

function percent(share: number): string {
  return `${share * 100}%`;
}

/** The outline of the bars of one tone, in a box of one unit per bar by one unit. */
function outline({ bars }: Chart, tone: string, height: (count: number) => number): string {
  const inset = bars.length <= 32 ? 0.06 : 0;
  const shapes = bars.map((bar, k) => {
    const top = 1 - Math.max(height(bar.count), leastHeight);
    return bar.tone === tone && bar.count > 0 ? `M${k + inset} 1V${top}H${k + 1 - inset}V1z` : '';
  });
  return shapes.join('');
}

export function BarChart({ label, chart, scale, total, marked, children }: BarChartProps): JSX.Element {
  const { bars, ticks } = chart;
  const [hovered, setHovered] = useState(-1);
  const bar = bars[hovered];
  const tallest = Math.max(1, ...bars.map(({ count }) => count));
  const markAt = marked === undefined ? Number.NaN : chart.place(marked);

  const hover = (event: PointerEvent & { currentTarget: Element }): void => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    setHovered(Math.floor(((event.clientX - left) / width) * bars.length));
  };
  // A narrow panel has room for every second label, and keeps that of zero.
  const zero = ticks.findIndex(({ label }) => label === '0');
  const isMinor = (place: number): boolean => ticks.length > 4 && (place - zero) % 2 !== 0;

  return (
    <figure class={showsChange.value ? 'chart number of-change' : 'chart number'} aria-label={label}>
      <div class="chart-plot" data-picture>
        {countTicks(tallest, scale).map(({ at, label }) => (
          <span key={label} class="chart-count" style={{ bottom: percent(at) }} data-label={label} />
        ))}
        <svg
          viewBox={`0 0 ${bars.length} 1`}
          preserveAspectRatio="none"
          aria-hidden="true"
          onPointerMove={hover}
          onPointerLeave={() => setHovered(-1)}
        >
          {tones.map((tone) => (
            <path key={tone} class={tone} d={outline(chart, tone, (count) => heightOf(count, tallest, scale))} />
          ))}
          {bar && <rect x={hovered} width={1} height={1} />}
        </svg>
        {markAt >= 0 && markAt <= 1 && <span class="chart-mark" style={{ left: percent(markAt) }} />}
        {ticks.map(({ at, label }, place) => (
          <span key={at} class={isMinor(place) ? 'chart-value minor' : 'chart-value'} style={{ left: percent(at) }}>
            {label}
          </span>
        ))}
      </div>
      <figcaption>
        {bar ? (
          <>
            <span class="clipped spacer">{bar.range}</span>
            <strong>{formatCount(bar.count)}</strong>
            {formatShare(bar.count / total)}
          </>
        ) : (
          children
        )}
      </figcaption>
    </figure>
  );
}
