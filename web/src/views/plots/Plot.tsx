// What the 1D views have in common around their charts.
import './plots.css';
import type { ComponentChildren, JSX } from 'preact';
import type { Asked } from '../../api/answer';
import { commands, describeCommand, isEnabled, runCommand } from '../../commands';
import { Loading, ProblemState } from '../../ui/states';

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
