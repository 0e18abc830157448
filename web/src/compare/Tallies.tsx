import type { JSX } from 'preact';
import type { Tally } from '../api/types';
import { inspection } from '../context';
import { formatCount } from '../ui/format';

interface TalliesProps {
  label: string;
  /** The TQL field that they count. */
  field: string;
  tallies: readonly Tally[];
}

/** Counts of tensors, each of which filters the workbench down to its own. */
export function Tallies({ label, field, tallies }: TalliesProps): JSX.Element {
  return (
    <fieldset class="tallies" aria-label={label}>
      <span class="faint">{label}</span>
      {tallies
        .filter(({ count }) => count > 0)
        .map(({ id, label, explanation, count, provisional }) => {
          const filter = `${field} == "${id}"`;
          const isPressed = inspection.filter.value === filter;
          const doubt = provisional ? `\nProvisional until explained: ${formatCount(provisional)}.` : '';
          return (
            <button
              type="button"
              key={id}
              class={id === 'corrupted' ? 'tally error' : 'tally'}
              aria-pressed={isPressed}
              data-tip={`${explanation}${doubt}\nClick to ${isPressed ? 'show all again' : 'show only these'}.`}
              onClick={() => inspection.filter.set(isPressed ? undefined : filter)}
            >
              <strong class="number">{formatCount(count)}</strong> {label}
              {provisional && '?'}
            </button>
          );
        })}
    </fieldset>
  );
}
