import './gauge.css';
import type { JSX } from 'preact';
import type { Gauge } from '../../api/types';
import { metricOf } from '../../context/figures';
import { cssOf } from '../../views/heatmap/color/colors';
import { rampOf } from './colors';

/** The engine calls a formula by its text, and the workbench may have a better name. */
function meaningOf({ metric, meaning }: Gauge): string {
  return meaning.startsWith(metric) ? metricOf(metric).label + meaning.slice(metric.length) : meaning;
}

/** The legend of the colours. */
export function GaugeKey({ gauge, note }: { gauge: Gauge; note?: string }): JSX.Element {
  if (gauge.ticks.length === 0) {
    return <span class="muted">No tensor here has a known {metricOf(gauge.metric).label}</span>;
  }
  return (
    <>
      <div class="gauge" data-tip="Figures beyond the ends take the colours there.">
        <div
          class="gauge-ramp"
          style={{ background: `linear-gradient(to right, ${rampOf(gauge).map(cssOf).join()})` }}
        />
        {gauge.ticks.map(({ at, text }) => (
          <span key={at} class="gauge-tick" style={{ left: `${100 * at}%`, translate: `${-100 * at}%` }}>
            {text}
          </span>
        ))}
      </div>
      <div class="gauge-meaning">
        <span>{meaningOf(gauge)}</span>
        {note && <span class="muted">{note}</span>}
      </div>
    </>
  );
}

/** Such as "Height: RMS, from 0.01 to 2". */
export function describeHeight(gauge: Gauge): string {
  const [first, last] = [gauge.ticks[0], gauge.ticks.at(-1)];
  if (!first || !last) {
    return `Height: ${meaningOf(gauge)}, not known`;
  }
  const range = first === last ? `${first.text} everywhere` : `from ${first.text} to ${last.text}`;
  return `Height: ${meaningOf(gauge)}, ${range}`;
}
