import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { MorphParam } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { formatValue } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { followDrag } from '../graph/drag';
import { resampled, tidy } from './rules';
import { NumberField, type Range, rangeOf } from './Slider';

const mostPoints = 33;

interface CurveProps {
  label: string;
  declared: MorphParam;
  points: number[];
  /** How many layers the points are spread over, or 0 if that is not known. */
  layers: number;
  onChange: (points: number[]) => void;
}

/** A gradient over the layers, as points to drag up and down. */
export function Curve({ label, declared, points, layers, onChange }: CurveProps): JSX.Element {
  const plot = useRef<HTMLDivElement>(null);
  const [chosen, setChosen] = useState(0);
  const [held, setHeld] = useState<Range>();
  const { from, to, step } = held ?? rangeOf(declared, points);
  const active = Math.min(chosen, points.length - 1);

  const xOf = (place: number) => (100 * place) / (points.length - 1);
  const yOf = (value: number) => (100 * (to - value)) / (to - from || 1);
  const snapped = (value: number) => tidy(clamp(Math.round(value / step) * step, from, to));
  const whereIs = (place: number) =>
    layers > 1 ? `layer ${formatValue((xOf(place) / 100) * (layers - 1))}` : `depth ${Math.round(xOf(place))}%`;

  const grab = (event: PointerEvent): void => {
    const box = plot.current?.getBoundingClientRect();
    if (!box || event.button !== 0) {
      return;
    }
    const place = Math.round(clamp((event.clientX - box.left) / box.width, 0, 1) * (points.length - 1));
    const move = ({ clientY }: PointerEvent) =>
      onChange(points.with(place, snapped(to - ((clientY - box.top) / box.height) * (to - from))));
    event.preventDefault();
    plot.current?.querySelectorAll<HTMLElement>('[role=slider]')[place]?.focus();
    setHeld({ from, to, step });
    followDrag(event, { move, end: () => setHeld(undefined) });
  };
  const nudge = (event: KeyboardEvent, place: number): void => {
    const steps = { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key];
    const beside = { ArrowLeft: place - 1, ArrowRight: place + 1 }[event.key];
    if (steps !== undefined) {
      event.preventDefault();
      onChange(points.with(place, snapped((points[place] ?? 0) + steps * step)));
    } else if (beside !== undefined) {
      event.preventDefault();
      plot.current?.querySelectorAll<HTMLElement>('[role=slider]')[beside]?.focus();
    }
  };

  const line = points.map((value, place) => `${xOf(place)},${yOf(value)}`).join(' ');
  return (
    <div class="curve">
      <div class="curve-frame" onPointerDown={grab}>
        <span class="curve-end top">{formatValue(to)}</span>
        <span class="curve-end bottom">{formatValue(from)}</span>
        <div class="curve-plot" ref={plot}>
          <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
            <polygon points={`0,100 ${line} 100,100`} />
            <polyline points={line} />
          </svg>
          {points.map((value, place) => (
            <span
              key={place}
              class={place === active ? 'curve-point active' : 'curve-point'}
              style={{ left: `${xOf(place)}%`, top: `${yOf(value)}%` }}
              role="slider"
              tabIndex={place === active ? 0 : -1}
              aria-label={`${label} at ${whereIs(place)}`}
              aria-orientation="vertical"
              aria-valuemin={from}
              aria-valuemax={to}
              aria-valuenow={value}
              onFocus={() => setChosen(place)}
              onKeyDown={(event) => nudge(event, place)}
            />
          ))}
        </div>
      </div>
      <div class="param-row">
        <IconButton
          icon="subtract"
          label="Fewer points"
          disabled={points.length <= 2}
          onClick={() => onChange(resampled(points, points.length - 1))}
        />
        <span class="faint number">{points.length} points</span>
        <IconButton
          icon="add"
          label="More points"
          disabled={points.length >= mostPoints}
          onClick={() => onChange(resampled(points, points.length + 1))}
        />
        <span class="spacer" />
        <span class="muted number">at {whereIs(active)}</span>
        <NumberField
          label={`${label} at ${whereIs(active)}`}
          value={points[active] ?? 0}
          onChange={(value) => onChange(points.with(active, value))}
        />
      </div>
    </div>
  );
}
