import type { ComponentChildren, JSX } from 'preact';
import type { Metric } from '../../api/types';
import { figuresWith } from '../../context/figures';
import { metricTip } from '../../ui/Tooltip';

interface FigureSelectProps {
  label: string;
  /** A figure's id, or else absent for the choice of none. */
  value: string | undefined;
  onChange: (value: string | undefined) => void;
  /** What to call the choice of no figure, if there is one. */
  none?: ComponentChildren;
  /** Narrows the choice. */
  offers?: (metric: Metric) => boolean;
}

/** Chooses one of the figures that a tensor has. */
export function FigureSelect({ label, value, onChange, none, offers = () => true }: FigureSelectProps): JSX.Element {
  const metrics = figuresWith(value ?? 'rms');
  const chosen = metrics.get(value ?? '');
  // A count of tensors is a figure of groups alone.
  const offered = [...metrics.values()].filter((each) => each === chosen || (each.id !== 'tensors' && offers(each)));
  return (
    <select
      class="field"
      aria-label={label}
      value={value ?? ''}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
      {...(chosen && metricTip(chosen, metrics))}
    >
      {none && <option value="">{none}</option>}
      {[...new Set(offered.map(({ group }) => group))].map((group) => (
        <optgroup key={group} label={group}>
          {offered
            .filter((each) => each.group === group)
            .map((each) => (
              <option key={each.id} value={each.id}>
                {each.label}
              </option>
            ))}
        </optgroup>
      ))}
    </select>
  );
}
