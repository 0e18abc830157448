import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { MorphParam } from '../../api/types';
import { keyName } from '../../commands/keys';

/** Gives the keyboard back to the panel, where single keys and undo are commands. */
export function leaveField(field: HTMLElement | null): void {
  field?.closest('.recipe')?.querySelector<HTMLElement>('[data-focus]')?.focus();
}

interface FieldProps {
  label: string;
  value: string;
  class?: string;
  placeholder?: string;
  onChange: (text: string) => void;
}

/** A field whose text counts on Enter or on leaving it. Escape brings the old text back. */
export function TextField({ label, value, class: look = '', placeholder, onChange }: FieldProps): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const key = keyName(event);
    if (key === 'Escape') {
      event.currentTarget.value = value;
    }
    if (key === 'Enter' || key === 'Escape') {
      event.preventDefault();
      leaveField(event.currentTarget);
    }
  };
  const finish = (text: string): void => {
    setTyped(undefined);
    if (text !== value) {
      onChange(text.trim());
    }
  };
  return (
    <input
      class={`field ${look}`}
      aria-label={label}
      placeholder={placeholder}
      spellcheck={false}
      autocomplete="off"
      value={typed ?? value}
      onFocus={(event) => event.currentTarget.select()}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onKeyDown={onKeyDown}
      onBlur={(event) => finish(event.currentTarget.value)}
    />
  );
}

interface NumberProps {
  label: string;
  value: number;
  isWhole?: boolean;
  onChange: (value: number) => void;
}

/** What is no number leaves the old one in place. */
export function NumberField({ label, value, isWhole, onChange }: NumberProps): JSX.Element {
  const read = (text: string): void => {
    const number = Number(text.replace('−', '-'));
    if (text !== '' && Number.isFinite(number)) {
      onChange(isWhole ? Math.round(number) : number);
    }
  };
  return <TextField label={label} class="number" value={String(value)} onChange={read} />;
}

export interface Range {
  from: number;
  to: number;
  step: number;
}

/** The usual range, widened to hold the values, in a hundred or more round steps. */
export function rangeOf(declared: Pick<MorphParam, 'from' | 'to' | 'kind'>, values: readonly number[]): Range {
  const from = Math.min(declared.from, ...values);
  const to = Math.max(declared.to, ...values);
  const step = declared.kind === 'whole' ? 1 : 10 ** Math.floor(Math.log10((to - from || 1) / 100) + 1e-9);
  return { from, to, step };
}

interface SliderProps {
  /** What is written on the bar, and what names it in full. */
  title: string;
  label: string;
  declared: Pick<MorphParam, 'from' | 'to' | 'kind' | 'summary'>;
  value: number;
  onChange: (value: number) => void;
}

/** A bar to drag, beside a field that takes any number. */
export function Slider({ title, label, declared, value, onChange }: SliderProps): JSX.Element {
  // A range that the value has widened must not shrink under the pointer.
  const [grabbedAt, setGrabbedAt] = useState<number>();
  const { from, to, step } = rangeOf(declared, [value, grabbedAt ?? value]);
  return (
    <>
      <div class="slider" style={{ '--share': (value - from) / (to - from || 1) }} data-tip={declared.summary}>
        <span class="clipped">{title}</span>
        <input
          type="range"
          aria-label={label}
          min={from}
          max={to}
          step={step}
          value={value}
          onFocus={() => setGrabbedAt(value)}
          onBlur={() => setGrabbedAt(undefined)}
          onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
        />
      </div>
      <NumberField label={label} value={value} isWhole={declared.kind === 'whole'} onChange={onChange} />
    </>
  );
}
