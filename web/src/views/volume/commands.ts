import { signal } from '@preact/signals';
import { type Action, registerActions } from '../../commands/actions';
import { inspection } from '../../context';
import { settingCommands } from '../../shell/choice';
import { faceMode, faceModes } from '../../space/faces/settings';
import { clamp } from '../../ui/clamp';
import { chosenLimits, matrixParam, setLimits, setMode, toggleOutliers } from '../heatmap/settings';
import type { Form, Specimen } from './forms/form';
import { formChoice, planesOf, setPlanes, setThreshold } from './settings';
import { windowOf } from './window';

/** What is on screen, which the commands act on. */
export interface OnScreen {
  specimen: Specimen;
  form: Form;
  forms: readonly Form[];
  /** The threshold that is in force, in units of the tensor's RMS. */
  sigmas: number | undefined;
}

export const onScreen = signal<OnScreen | undefined>(undefined);

const THRESHOLD_STEP = 1.15;

function isVolume({ form }: OnScreen): boolean {
  return form.kind === 'volume';
}

function canStep(shown: OnScreen): boolean {
  return isVolume(shown) || (shown.form.kind !== 'multiples' && shown.specimen.tensor.layout.matrices > 1);
}

/** Moves a volume's level plane, or goes to another matrix of a relief. */
function step({ form, specimen }: OnScreen, by: number): void {
  if (form.kind !== 'volume') {
    matrixParam.set(String(clamp(specimen.matrix + by, 0, specimen.tensor.layout.matrices - 1)));
    return;
  }
  const axis = form.courses.findIndex(({ along }) => along === 'y');
  const planes = planesOf(form);
  const last = (form.panels[0]?.window[axis]?.length ?? 1) - 1;
  setPlanes(planes.with(axis, clamp((planes[axis] ?? -by) + by, 0, last)));
}

function sliceSelection({ form }: OnScreen): void {
  const selection = inspection.selection.peek();
  if (selection.kind === 'cell') {
    const window = windowOf(form.shaping, { ...selection.cell, rows: 1, cols: 1 });
    const whole = form.panels[0]?.window ?? [];
    setPlanes(
      whole.map(({ start, length }, axis) => ((((window[axis]?.start ?? 0) - start) % length) + length) % length),
    );
  }
}

function following<T>(all: readonly T[], present: T): T {
  return all[(all.indexOf(present) + 1) % all.length] ?? present;
}

const actions: Action<OnScreen>[] = [
  {
    id: 'nextForm',
    title: 'Next form of the tensor',
    key: 'Shift+A',
    enabled: ({ forms }) => forms.length > 1,
    run: ({ forms, form }) => formChoice.set(following(forms, form).kind),
  },
  { id: 'nextShading', title: 'Next shading', key: 'S', run: () => setMode(following(faceModes, faceMode.peek())) },
  { id: 'toggleOutliers', title: 'Show or hide the marks of outliers', key: 'O', run: toggleOutliers },
  {
    id: 'resetRange',
    title: 'Use the automatic range',
    enabled: () => chosenLimits.value !== undefined,
    run: () => setLimits(undefined, false),
  },
  { id: 'previousSlice', title: 'Previous slice', key: ',', enabled: canStep, run: (shown) => step(shown, -1) },
  { id: 'nextSlice', title: 'Next slice', key: '.', enabled: canStep, run: (shown) => step(shown, 1) },
  {
    id: 'sliceSelection',
    title: 'Put the slicing planes through the selected value',
    enabled: (shown) => isVolume(shown) && inspection.selection.value.kind === 'cell',
    run: sliceSelection,
  },
  {
    id: 'raiseThreshold',
    title: 'Raise the threshold',
    key: 'PageUp',
    enabled: isVolume,
    run: ({ sigmas }) => setThreshold(Math.max((sigmas ?? 1) * THRESHOLD_STEP, 0.1)),
  },
  {
    id: 'lowerThreshold',
    title: 'Lower the threshold',
    key: 'PageDown',
    enabled: isVolume,
    run: ({ sigmas }) => setThreshold((sigmas ?? 1) / THRESHOLD_STEP),
  },
  { id: 'resetThreshold', title: 'Use the automatic threshold', enabled: isVolume, run: () => setThreshold(undefined) },
];

registerActions(onScreen, { prefix: 'volume', group: 'Tensor Volume' }, actions);

settingCommands('Tensor Volume')('volume', formChoice, {
  heads: 'Split the tensor by head',
  relief: 'Show the tensor as a relief',
  volume: 'Show the tensor as a volume',
  multiples: 'Show the tensor as small multiples',
});
