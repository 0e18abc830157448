import type { JSX, TargetedSubmitEvent } from 'preact';
import { useState } from 'preact/hooks';
import { describeCommand, runCommand } from '../../commands';
import { Icon } from '../../ui/Icon';
import { Menu } from '../../ui/Menu';
import { Switch } from '../../ui/Switch';
import type { Key } from './drawing/scene';
import { chosenLimits, chosenScale, isLocked, setLimits } from './settings';

const SCALE_OPTIONS = [
  { value: 'auto', label: 'Auto', tip: 'Log for magnitudes, linear for the rest' },
  { value: 'linear', label: 'Linear' },
  { value: 'log', label: 'Log', tip: 'Twice as large is the same step anywhere. Signs are dropped' },
  { value: 'symlog', label: 'Symlog', tip: 'Linear near zero and logarithmic beyond, with signs' },
];

function Ends({ shown: { coloring } }: { shown: Key }): JSX.Element {
  const [mistake, setMistake] = useState('');

  function apply(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const typed = new FormData(event.currentTarget);
    const low = Number(typed.get('low'));
    const high = Number(typed.get('high'));
    setMistake(low < high ? '' : 'The low end must be less than the high end.');
    if (low < high) {
      setLimits({ low, high, magnitudes: coloring.magnitudes && low >= 0 });
    }
  }

  const field = { class: 'field number', type: 'number', step: 'any', required: true } as const;
  return (
    <>
      <form key={`${coloring.low}/${coloring.high}`} onSubmit={apply}>
        <input {...field} name="low" aria-label="Low end" defaultValue={coloring.low} />
        to
        <input {...field} name="high" aria-label="High end" defaultValue={coloring.high} />
        <button type="submit" class="button">
          Set
        </button>
      </form>
      {mistake && (
        <p class="error" role="alert">
          {mistake}
        </p>
      )}
    </>
  );
}

function stateWords(): string {
  if (isLocked.value) {
    return 'Range locked';
  }
  return chosenLimits.value ? 'Range set by hand' : 'Automatic range';
}

/** The scale and the range of the colours. */
export function RangeMenu({ shown }: { shown: Key }): JSX.Element {
  const face = (
    <>
      <span class={chosenLimits.value && 'warning'}>{stateWords()}</span>
      <Icon name="open" />
    </>
  );
  return (
    <Menu id="heatmap-range" label="Scale and range" tip="Set the scale and the range" face={face}>
      <p class="heading">Scale</p>
      <div class="heatmap-range">
        <div>
          <Switch
            label="Scale"
            options={SCALE_OPTIONS}
            value={chosenScale.value ?? 'auto'}
            onChange={(scale) => runCommand(`heatmap.scale.${scale}`)}
          />
        </div>
      </div>
      <p class="heading">Range</p>
      <div class="heatmap-range">
        <Ends shown={shown} />
        <div>
          <label class="item" data-tip={describeCommand('heatmap.toggleLock')}>
            <input type="checkbox" checked={isLocked.value} onChange={() => runCommand('heatmap.toggleLock')} />
            Lock across tensors
          </label>
          <button
            type="button"
            class="button"
            disabled={!chosenLimits.value}
            onClick={() => runCommand('heatmap.resetRange')}
          >
            Automatic
          </button>
        </div>
      </div>
    </Menu>
  );
}
