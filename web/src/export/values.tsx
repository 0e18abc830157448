import './export.css';
import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useAnswer } from '../api/answer';
import { get, modelRoute, routeUrl } from '../api/client';
import type { Detail, Export } from '../api/types';
import { commands } from '../commands';
import { inspection } from '../context';
import type { Subject } from '../context/subject';
import { Dialog } from '../ui/Dialog';
import { formatBytes } from '../ui/format';
import { readableName } from '../ui/health';
import { Switch } from '../ui/Switch';
import { saveUrl } from '../ui/save';
import { ProblemNote } from '../ui/states';
import { sliceOf } from './slice';

const isOpen = signal(false);

commands.register({
  id: 'export.values',
  title: 'Export values…',
  group: 'Model',
  key: 'Shift+E',
  enabled: () => inspection.detail.value !== undefined,
  run: () => {
    isOpen.value = true;
  },
});

const FORMATS = [
  { value: 'npy', label: '.npy', tip: 'For numpy.load. BF16 and FP8 are widened to float32.' },
  { value: 'csv', label: 'CSV', tip: 'A line for each row, with the digits that identify each value.' },
  { value: 'safetensors', label: 'safetensors', tip: 'Keeps the names and the types.' },
];
const FORMS = [
  { value: 'values', label: 'Values', tip: 'Quantised weights are dequantised to float32.' },
  { value: 'stored', label: 'As stored', tip: 'Packed codes and scales; in .npy, the bits of BF16 and FP8.' },
];
const EXTENTS = [
  { value: 'region', label: 'Selected region' },
  { value: 'whole', label: 'Whole tensor' },
];

function close(): void {
  isOpen.value = false;
}

function selectedSlice(detail: Detail): string | undefined {
  const selection = inspection.selection.value;
  return selection.kind === 'region' ? sliceOf(detail, selection.region) : undefined;
}

function ExportForm({ model, detail }: Subject): JSX.Element {
  const format = useSignal(detail.tensor ? 'npy' : 'safetensors');
  const form = useSignal('values');
  const extent = useSignal('region');
  const slice = selectedSlice(detail);
  const tensor = slice && extent.value === 'region' ? slice : detail.node.address;
  const query = { tensor, format: format.value, stored: form.value === 'stored' };
  const route = `${modelRoute(model.id)}/export`;
  const { value: plan, problem } = useAnswer(Object.values(query), (signal) =>
    get<Export>(`${route}/plan`, query, signal),
  );

  const save = (event: Event): void => {
    event.preventDefault();
    saveUrl(routeUrl(route, query));
    close();
  };
  const choice = (label: string, options: typeof EXTENTS, chosen: typeof format) => (
    <>
      <span class="muted">{label}</span>
      <Switch label={label} options={options} value={chosen.value} onChange={(value) => (chosen.value = value)} />
    </>
  );

  return (
    <Dialog label="Export values" class="ask" onClose={close}>
      <form onSubmit={save}>
        <h2>Export {readableName(detail.node)}</h2>
        <div class="export-choices">
          {slice && choice('Extent', EXTENTS, extent)}
          {detail.tensor && choice('Format', FORMATS, format)}
          {choice('Form', FORMS, form)}
        </div>
        {problem && <ProblemNote problem={problem} />}
        <footer>
          <span class="spacer muted number" role="status">
            {plan && `${plan.contents} · ${plan.exact ? '' : 'about '}${formatBytes(plan.bytes)}`}
          </span>
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={problem !== undefined} autofocus>
            Export
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Asks how to write the selection's values, and hands the file to the browser. */
export function ExportDialog(): JSX.Element | null {
  const model = inspection.model.value;
  const detail = inspection.detail.value;
  return isOpen.value && model && detail ? <ExportForm model={model} detail={detail} /> : null;
}
