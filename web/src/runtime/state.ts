// The run on the stage: its step, and the token that all views share.
import { computed, signal } from '@preact/signals';
import type { ComponentType } from 'preact';
import { api, exchange, modelRoute, problemOf, untilQuiet } from '../api/client';
import type { Model, Problem, Run } from '../api/types';
import { inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { Registry } from '../ui/registry';

export const runtimePanelId = 'runtime';

/** The run of the model with this id, with the steps that a stream has added since it was opened. */
export const grownRun = signal<{ id: string; run: Run } | undefined>(undefined);

/** It is absent while the model on the stage is no step of a trace. */
export const run = computed<Run | undefined>(() => {
  const [model, grown] = [inspection.model.value, grownRun.value];
  const isNewer = grown && grown.id === model?.id && grown.run.steps.length > (model.run?.steps.length ?? 0);
  return isNewer ? grown.run : model?.run;
});

/** What other features add to the top of the Runtime panel. It is shown whether or not a run is open. */
export const runtimeSections = new Registry<{ id: string; Component: ComponentType }>();

const batchParam = inspection.viewParam('batch', 'model');
const tokenParam = inspection.viewParam('token', 'model');

function placeIn(text: string | undefined, count: number): number | undefined {
  const place = Number(text);
  return Number.isSafeInteger(place) && place >= 0 && place < count ? place : undefined;
}

/** The sequence of the batch that is shown. */
export const batch = computed(() => placeIn(batchParam.value, run.value?.tokens?.texts.length ?? Infinity) ?? 0);

/** The tokens of that sequence, those of the KV cache first. */
export const tokenTexts = computed<readonly string[]>(() => run.value?.tokens?.texts[batch.value] ?? []);

/** The selected token's position among them. It is absent while none is selected, or this step lacks it. */
export const token = computed(() => placeIn(tokenParam.value, tokenTexts.value.length));

/** The selected token's row in an activation. It is absent for a cached token, which this step did not compute. */
export const tokenRow = computed(() => {
  const row = (token.value ?? -1) - (run.value?.tokens?.past ?? 0);
  return row >= 0 ? row : undefined;
});

export function selectBatch(sequence: number): void {
  batchParam.set(sequence === 0 ? undefined : String(sequence));
}

/** Selects the token at a position, or none. The sequence stays unless one is given. */
export function selectToken(position: number | undefined, sequence = batch.peek()): void {
  selectBatch(sequence);
  tokenParam.set(position?.toString());
}

/** The reference of a run at a step, or without one at its last. */
export function referenceOf({ file, weights }: Pick<Run, 'file' | 'weights'>, step?: number): string {
  return `${weights && `${weights}+`}${file}${step === undefined ? '' : `@${step}`}`;
}

/** Why the last exchange failed. */
export const runProblem = signal<Problem | undefined>(undefined);
/** The step that is being opened. */
export const wantedStep = signal<number | undefined>(undefined);

/** In milliseconds. */
const LONGEST_LINGERING = 3000;

let exchanging = new AbortController();

async function succeedWith(open: (signal: AbortSignal) => Promise<Model>): Promise<boolean> {
  exchanging.abort();
  exchanging = new AbortController();
  const { signal } = exchanging;
  const line = inspection.line.peek();
  try {
    const next = await open(signal);
    const before = inspection.model.peek();
    if (!before || line !== inspection.line.peek()) {
      return false;
    }
    const alongside = () => {
      runProblem.value = undefined;
    };
    await inspection.succeed(next, { signal, isNewPlace: false, alongside });
    return true;
  } catch (error) {
    if (!signal.aborted) {
      runProblem.value = problemOf(error);
    }
    return false;
  }
}

/** Puts another step, or the same with other weights, in the place of the open one. It says whether that was done. */
export async function exchangeRun(reference: string): Promise<boolean> {
  const before = inspection.model.peek();
  const isDone = await succeedWith((signal) => api.open(reference, signal));
  if (isDone && !isReadOnly.peek() && before?.run && before.id !== inspection.model.peek()?.id) {
    // The pictures of the old one may still be asking for its values. If it is gone by then, so much the better.
    const mayBeBack = () => before.id === inspection.model.peek()?.id || inspection.opening.peek() !== undefined;
    void untilQuiet(LONGEST_LINGERING)
      .then(() => (mayBeBack() ? undefined : api.model(before.id).close()))
      .catch(() => {});
  }
  return isDone;
}

/** The engine closes the steps that are left behind. */
export function exchangeStep(step: number): Promise<boolean> {
  const id = inspection.model.peek()?.id ?? '';
  return succeedWith((signal) => exchange(`${modelRoute(id)}/run/step`, { step }, signal));
}

let stepping: Promise<void> | undefined;

async function followWantedStep(): Promise<void> {
  for (;;) {
    const [open, step] = [run.peek(), wantedStep.peek()];
    if (!open || step === undefined || step === open.step) {
      break;
    }
    if (!(await exchangeStep(step)) || wantedStep.peek() === step) {
      break;
    }
  }
  wantedStep.value = undefined;
}

/** Shows a step, with the selection and the camera kept. One is opened at a time, so a fast drag skips those between. */
export function goToStep(step: number): Promise<void> {
  wantedStep.value = step;
  stepping ??= followWantedStep().finally(() => {
    stepping = undefined;
  });
  return stepping;
}
