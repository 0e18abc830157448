import type { JSX } from 'preact';

const COLORS = 8;
const DASHES = ['none', '6 3', '1.5 3'];

export interface Stroke {
  color: string;
  dash?: string | undefined;
}

/** How the line of a number is drawn. Once the colours run out they repeat, with dashes. */
export function strokeOf(line: number): Stroke {
  return { color: `var(--series-${(line % COLORS) + 1})`, dash: DASHES[Math.floor(line / COLORS) % DASHES.length] };
}

export interface LegendEntry extends Stroke {
  label: string;
  tip?: string;
  shape?: 'line' | 'area' | 'ring';
  hidden?: boolean;
  /** Makes the entry a button. It is told whether Shift was held. */
  toggle?: (alone: boolean) => void;
}

function Swatch({ color, dash, shape = 'line' }: LegendEntry): JSX.Element {
  return (
    <svg width="18" height="12" aria-hidden="true" style={{ color }}>
      {shape === 'line' && <path class="chart-line" d="M0 6H18" stroke-dasharray={dash} />}
      {shape === 'area' && <rect class="chart-area" x="3" y="1" width="12" height="10" />}
      {shape === 'ring' && <circle class="chart-ring" cx="9" cy="6" r="5" />}
    </svg>
  );
}

export function Legend({ entries }: { entries: readonly LegendEntry[] }): JSX.Element {
  return (
    <ul class="chart-legend" aria-label="Legend">
      {entries.map((entry) => (
        <li key={entry.label} data-tip={entry.tip}>
          {entry.toggle ? (
            <button type="button" aria-pressed={!entry.hidden} onClick={(event) => entry.toggle?.(event.shiftKey)}>
              <Swatch {...entry} />
              {entry.label}
            </button>
          ) : (
            <span>
              <Swatch {...entry} />
              {entry.label}
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}
