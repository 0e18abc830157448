// What the 1D views have in common around their charts.
import './plots.css';
import type { ComponentChildren, JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { type Asked, useAnswer } from '../../api/answer';
import { commands, describeCommand, isEnabled, runCommand } from '../../commands';
import { isWithheld } from '../../context/readOnly';
import { clamp } from '../../ui/clamp';
import { formatCount } from '../../ui/format';
import { Switch } from '../../ui/Switch';
import { Loading, ProblemState } from '../../ui/states';
import type { Choice } from './settings';

/** As useAnswer, for a request that changes with every turn of the wheel: the last answer stays until the next is in. */
export function useFollowing<Request, T>(
  key: unknown[],
  request: Request,
  ask: (request: Request, signal: AbortSignal) => Promise<T>,
): Asked<T> & { busy: boolean } {
  const latest = useRef({ request, version: '' });
  const version = JSON.stringify([key, request]);
  latest.current = { request, version };
  const question = async (signal: AbortSignal) => {
    const asked = latest.current;
    return { version: asked.version, answer: await ask(asked.request, signal) };
  };
  const { value, problem, retry } = useAnswer(key, question, version);
  return { value: value?.answer, problem, retry, busy: !problem && value?.version !== version };
}

export function Action(props: { command: string; label: string; primary?: boolean }): JSX.Element | null {
  return isWithheld(props.command) ? null : (
    <button
      type="button"
      class={props.primary ? 'button primary' : 'button'}
      data-tip={describeCommand(props.command)}
      onClick={() => runCommand(props.command)}
    >
      {props.label}
    </button>
  );
}

function Tool({ command: id, label }: { command: string; label: string }): JSX.Element {
  const command = commands.get(id);
  return (
    <button
      type="button"
      aria-label={command?.title}
      data-tip={describeCommand(id)}
      disabled={!command || !isEnabled(command)}
      onClick={() => runCommand(id)}
    >
      {label}
    </button>
  );
}

export function ChoiceSwitch<T extends string>({ choice, value }: { choice: Choice<T>; value?: T }): JSX.Element {
  return <Switch label={choice.label} options={choice.options} value={value ?? choice.value} onChange={choice.set} />;
}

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

export function Figure({ label, text, tip }: { label: string; text: string; tip?: string }): JSX.Element {
  return (
    <span data-tip={tip}>
      <span class="muted">{label}</span> {text}
    </span>
  );
}

export function Toolbar({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="plot-toolbar">
      {children}
      <span class="spacer" />
      <div class="switch">
        <Tool command="plot.zoomOut" label="−" />
        <Tool command="plot.zoomIn" label="+" />
        <Tool command="plot.fit" label="Fit" />
      </div>
    </div>
  );
}

interface PlotProps<T> {
  answer: Asked<T>;
  busy?: boolean;
  /** What is being waited for. */
  waiting: string;
  tools: ComponentChildren;
  children: (value: T) => ComponentChildren;
}

/** A toolbar, over a plot or the reason why there is none yet. */
export function Plot<T>({
  answer: { value, problem, retry },
  busy,
  waiting,
  tools,
  children,
}: PlotProps<T>): JSX.Element {
  return (
    <div class="plot" aria-busy={busy || (value === undefined && !problem)}>
      <Toolbar>{tools}</Toolbar>
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {value === undefined ? !problem && <Loading label={waiting} /> : children(value)}
    </div>
  );
}
