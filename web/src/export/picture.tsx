import './export.css';
import { type Signal, signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useAnswer } from '../api/answer';
import { exchangeForFile, modelRoute } from '../api/client';
import type { Node } from '../api/types';
import { commands } from '../commands';
import { inspection } from '../context';
import type { Subject } from '../context/subject';
import { Dialog } from '../ui/Dialog';
import { readableName } from '../ui/health';
import { Switch, type SwitchOption } from '../ui/Switch';
import { saveBlob } from '../ui/save';
import { ProblemNote } from '../ui/states';
import { theme } from '../ui/theme';
import { shownAddress } from '../views/analysis/shown';
import { fileStemOf } from './name';
import { hasPicture, type Pictured, pictured } from './pictured';

const isOpen = signal(false);

commands.register({
  id: 'export.picture',
  title: 'Save the view as a picture…',
  group: 'Model',
  key: 'Shift+I',
  enabled: hasPicture,
  run: () => {
    isOpen.value = true;
  },
});

const FORMATS = [
  { value: 'png', label: 'PNG' },
  { value: 'svg', label: 'SVG', tip: 'Text and lines stay sharp, and can be edited.' },
];
const THEMES = [
  { value: 'dark', label: 'Dark' },
  { value: 'light', label: 'Light', tip: 'On white, for paper.' },
];

function close(): void {
  isOpen.value = false;
}

function fileNameOf(node: Node, view: string, format: string): string {
  return `${fileStemOf(node.path || node.label)}.${view}.${format}`;
}

function Choice(props: { label: string; options: SwitchOption<string>[]; chosen: Signal<string> }): JSX.Element {
  const { label, options, chosen } = props;
  return (
    <>
      <span class="muted">{label}</span>
      <Switch label={label} options={options} value={chosen.value} onChange={(value) => (chosen.value = value)} />
    </>
  );
}

function PictureForm({ model, detail: { node }, picture }: Subject & { picture: Pictured }): JSX.Element {
  const format = useSignal('png');
  const colors = useSignal<string>(theme.value);
  const tries = useSignal(0);

  const draw = async (signal: AbortSignal): Promise<void> => {
    const request = { ...picture, format: format.value, theme: colors.value };
    const file = await exchangeForFile(
      `${modelRoute(model.id)}/picture`,
      { node: shownAddress.value ?? node.address },
      request,
      signal,
    );
    saveBlob(fileNameOf(node, request.view, request.format), file);
    close();
  };
  // Closing the dialog ends the request, and with it the work.
  const { problem } = useAnswer([tries.value], tries.value > 0 ? draw : undefined);
  const isDrawing = tries.value > 0 && !problem;
  const save = (event: Event): void => {
    event.preventDefault();
    tries.value++;
  };

  return (
    <Dialog label="Save a picture" class="ask" onClose={close}>
      <form onSubmit={save}>
        <h2>
          Save the {picture.view === 'whatif' ? 'what-if chart' : picture.view} of {readableName(node)}
        </h2>
        <div class="export-choices">
          <Choice label="Format" options={FORMATS} chosen={format} />
          <Choice label="Theme" options={THEMES} chosen={colors} />
        </div>
        {problem && <ProblemNote problem={problem} />}
        <footer>
          <span class="spacer muted" role="status" aria-busy={isDrawing}>
            {isDrawing && 'Drawing…'}
          </span>
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={isDrawing} autofocus>
            Save
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** Asks how to draw the view on the stage, and hands the file to the browser. */
export function PictureDialog(): JSX.Element | null {
  const model = inspection.model.value;
  const detail = inspection.detail.value;
  const picture = isOpen.value && detail && pictured(detail);
  return picture && model && detail ? <PictureForm model={model} detail={detail} picture={picture} /> : null;
}
