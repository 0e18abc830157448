import type { JSX } from 'preact';

export interface SwitchOption<T> {
  value: T;
  label: string;
  tip?: string;
}

interface SwitchProps<T> {
  label: string;
  options: readonly SwitchOption<T>[];
  value: T;
  onChange: (value: T) => void;
}

/** A row of buttons of which one is pressed. */
export function Switch<T extends string>({ label, options, value, onChange }: SwitchProps<T>): JSX.Element {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map((option) => (
        <button
          type="button"
          key={option.value}
          aria-pressed={option.value === value}
          data-tip={option.tip}
          onClick={() => onChange(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
