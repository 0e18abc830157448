import type { JSX } from 'preact';
import { selectToken } from '../../runtime/state';
import { formatCount } from '../../ui/format';
import { roundStep } from '../../ui/rounding';
import type { Axis } from '../heatmap/geometry/axis';
import type { Run } from '../volume/window';
import type { Labels } from './tokens';

/** The pixels that a label needs along its ruler. Where not all have them, those that are left keep further apart. */
const PITCH = { all: 9.5, some: 22 };

interface RulerProps {
  side: Axis;
  run: Run;
  pixels: number;
  /** Without them, places are numbered. */
  labels: Labels | undefined;
  /** The place of the selected token. */
  lit: number | undefined;
}

/** The tokens beside a row of panels, or above a column. A click selects one. */
export function TokenRuler({ side, run, pixels, labels, lit }: RulerProps): JSX.Element {
  const pitch = pixels / run.length;
  const step = pitch >= PITCH.all ? 1 : roundStep(PITCH.some / pitch);
  const first = Math.ceil(run.start / step) * step;
  const end = run.start + run.length;
  const ticks = Array.from({ length: Math.max(Math.ceil((end - first) / step), 0) }, (_, k) => first + k * step);
  const isLitInView = lit !== undefined && lit >= run.start && lit < end;
  const places = isLitInView ? [...ticks.filter((place) => Math.abs(place - lit) * pitch >= PITCH.all), lit] : ticks;
  return (
    <div class={`attention-ruler ${side}`} style={{ [side === 'rows' ? 'height' : 'width']: `${pixels}px` }}>
      {places.map((place) => {
        const text = labels?.texts[place];
        const position = (labels?.first ?? 0) + place;
        return (
          <button
            key={place}
            type="button"
            tabIndex={-1}
            class={labels?.padding[place] ? 'padding' : undefined}
            disabled={text === undefined}
            aria-pressed={place === lit}
            data-tip={text && `Token ${position}: ${text}`}
            style={{ [side === 'rows' ? 'top' : 'left']: `${(place - run.start + 0.5) * pitch}px` }}
            onClick={() => selectToken(place === lit ? undefined : position)}
          >
            {(text === undefined || step > 1) && <span class="faint">{formatCount(place)} </span>}
            <bdi>{text}</bdi>
          </button>
        );
      })}
    </div>
  );
}
