import type { JSX } from 'preact';
import type { Flow } from '../../api/types';
import { Switch } from '../../ui/Switch';
import { headParam, type Measure, measure, pickParam } from './settings';

function hasGradients({ stages }: Flow): boolean {
  return stages.some(({ gradient }) => gradient !== null);
}

/** The chosen measure, unless this step lacks it. */
export function measureOf(flow: Flow): Measure {
  return measure.value === 'gradient' && !hasGradients(flow) ? 'absmax' : measure.value;
}

export function chosenHead(): number {
  const head = Number(headParam.value);
  return Number.isSafeInteger(head) ? head : -1;
}

function chooseHead(head: string): void {
  pickParam.set(undefined);
  headParam.set(head || undefined);
}

export function Controls({ flow, onOpen }: { flow: Flow; onOpen: (place: number) => void }): JSX.Element {
  const measures = measure.options.filter(({ value }) => value !== 'gradient' || hasGradients(flow));
  return (
    <>
      <select
        class="field"
        aria-label="Open stage"
        data-tip="The part of the pass that is drawn in detail. A click on its bar opens it too."
        value={flow.open}
        onChange={(event) => onOpen(Number(event.currentTarget.value))}
      >
        {flow.stages.map(({ label, address }, place) => (
          <option key={address} value={place}>
            {label}
          </option>
        ))}
      </select>
      {flow.heads > 1 && (
        <select
          class="field"
          aria-label="Heads"
          value={chosenHead() >= 0 && chosenHead() < flow.heads ? chosenHead() : ''}
          onChange={(event) => chooseHead(event.currentTarget.value)}
        >
          <option value="">All heads</option>
          {Array.from({ length: flow.heads }, (_, head) => (
            <option key={head} value={head}>
              Head {head}
            </option>
          ))}
        </select>
      )}
      <Switch label={measure.label} options={measures} value={measureOf(flow)} onChange={measure.set} />
    </>
  );
}
