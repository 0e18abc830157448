import type { JSX } from 'preact';
import { commands, describeCommand, isEnabled, runCommand } from '../../commands';
import { formatCount } from '../../ui/format';
import { Switch } from '../../ui/Switch';
import type { Heatmap } from './heatmap';
import { mode, setMode } from './settings';
import { MODES } from './shading';
import { remarkOn } from './summary';

const MODE_OPTIONS = MODES.map(({ id, label, explanation }) => ({ value: id, label, tip: explanation }));

function Tool({ command: id, label }: { command: string; label: string }): JSX.Element | null {
  const command = commands.get(id);
  if (!command) {
    return null;
  }
  return (
    <button
      type="button"
      aria-label={command.title}
      data-tip={describeCommand(id)}
      disabled={!isEnabled(command)}
      onClick={() => runCommand(id)}
    >
      {label}
    </button>
  );
}

function MatrixSelector({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const { matrices } = heatmap.subject.tensor.layout;
  const choose = (input: HTMLInputElement) => {
    if (Number.isInteger(input.valueAsNumber)) {
      heatmap.showMatrix(input.valueAsNumber);
    }
  };
  return (
    <div class="heatmap-stack">
      <span class="muted">{heatmap.sides.matrices.title}</span>
      <input
        class="field number"
        type="number"
        aria-label="Matrix"
        min={0}
        max={matrices - 1}
        value={heatmap.matrix.value}
        onInput={(event) => choose(event.currentTarget)}
      />
      <span class="muted">of {formatCount(matrices)}</span>
      <div class="switch">
        <Tool command="heatmap.previousMatrix" label="‹" />
        <Tool command="heatmap.nextMatrix" label="›" />
      </div>
    </div>
  );
}

export function Toolbar({ heatmap }: { heatmap: Heatmap }): JSX.Element {
  const { shape, dtype, tensor } = heatmap.subject;
  const figures = heatmap.summary.value?.figures;
  return (
    <div class="heatmap-toolbar">
      <Switch label="Shading" options={MODE_OPTIONS} value={mode.value.id} onChange={setMode} />
      {tensor.layout.matrices > 1 && <MatrixSelector heatmap={heatmap} />}
      <p class="heatmap-remark clipped">{figures && remarkOn(shape, dtype, figures)}</p>
      {heatmap.source.value.busy.value && <span class="heatmap-progress muted">Sharpening…</span>}
      <div class="switch">
        <Tool command="heatmap.zoomOut" label="−" />
        <Tool command="heatmap.zoomIn" label="+" />
        <Tool command="heatmap.fit" label="Fit" />
        <Tool command="heatmap.zoomToCell" label="Cell" />
      </div>
    </div>
  );
}
