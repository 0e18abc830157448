import type { JSX } from 'preact';
import { cssOf, type Ramp } from '../heatmap/color/colors';

export function RampLegend(props: { title: string; ramp: Ramp; labels: string[] }): JSX.Element {
  return (
    <div class="analysis-legend">
      <h3 class="heading">{props.title}</h3>
      <div class="ramp" style={{ background: `linear-gradient(to right, ${props.ramp.map(cssOf).join(', ')})` }} />
      <div class="ends number muted">
        {props.labels.map((label, place) => (
          <span key={place}>{label}</span>
        ))}
      </div>
    </div>
  );
}
