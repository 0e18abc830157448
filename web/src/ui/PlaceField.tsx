import type { JSX } from 'preact';
import { clamp } from './clamp';
import { formatCount } from './format';

interface PlaceFieldProps {
  label: string;
  value: number;
  count: number;
  onChange: (value: number) => void;
}

/** Chooses one of so many rows, columns or matrices. */
export function PlaceField({ label, value, count, onChange }: PlaceFieldProps): JSX.Element {
  const choose = ({ valueAsNumber }: HTMLInputElement) => {
    if (Number.isInteger(valueAsNumber)) {
      onChange(clamp(valueAsNumber, 0, count - 1));
    }
  };
  return (
    <label>
      {label}
      <input
        class="field number"
        type="number"
        aria-label={label}
        min={0}
        max={count - 1}
        value={value}
        onInput={(event) => choose(event.currentTarget)}
      />
      of {formatCount(count)}
    </label>
  );
}
