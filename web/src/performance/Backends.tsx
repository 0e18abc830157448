import type { JSX } from 'preact';
import type { Backend } from '../api/types';
import { formatBytes, formatCount } from '../ui/format';
import { Meter } from '../ui/Meter';
import { type Column, Figure, Headings } from './cells';

const columns: Column[] = [['Steps', 'The steps that a device has done since tmorph started.']];

const BUDGET_RULE = 'The tensors that stay on the device. TMORPH_DEVICE_MEMORY sets the budget.';

function Remark({ text, kind }: { text: string; kind: string }): JSX.Element {
  return (
    <tr>
      <td colSpan={3} class={`remark ${kind}`} data-tip={text}>
        {text}
      </td>
    </tr>
  );
}

function BackendRows({ backend }: { backend: Backend }): JSX.Element {
  const { name, device, state, meaning, resident, budget, steps, notes, absence } = backend;
  return (
    <tbody>
      <tr>
        <th scope="row" class="clipped">
          {name}
        </th>
        <td data-tip={meaning}>{state}</td>
        <Figure amount={steps} format={formatCount} />
      </tr>
      {device && <Remark text={device} kind="clipped muted" />}
      {budget > 0 && (
        <tr>
          <td colSpan={3} class="remark muted" data-tip={BUDGET_RULE}>
            <Meter share={resident / budget} />
            {formatBytes(resident)} of {formatBytes(budget)} resident
          </td>
        </tr>
      )}
      {absence && (
        <tr>
          <td colSpan={3} class="remark whole muted">
            <details>
              <summary>Why, and what to install</summary>
              {absence}
            </details>
          </td>
        </tr>
      )}
      {notes.map((note) => (
        <Remark key={note} text={note} kind="whole warning" />
      ))}
    </tbody>
  );
}

/** Where steps may run, and why they do not run elsewhere. */
export function BackendTable({ backends }: { backends: readonly Backend[] }): JSX.Element {
  return (
    <table class="backends" aria-label="Backends">
      <caption data-tip="Each step runs where it costs least, unless --backend forces one.">
        <span class="heading">Backends</span>
      </caption>
      <thead>
        <tr>
          <th scope="col">Name</th>
          <th scope="col" class="backend-state">
            State
          </th>
          <Headings of={columns} />
        </tr>
      </thead>
      {backends.map((backend) => (
        <BackendRows key={backend.name} backend={backend} />
      ))}
    </table>
  );
}
