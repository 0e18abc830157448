// Takes in the steps of a run that a plugin is still making of a stream. The stage follows while it is at the newest.
import { effect } from '@preact/signals';
import { get, modelRoute } from '../api/client';
import type { Run } from '../api/types';
import { inspection } from '../context';
import { exchangeStep, goToStep, grownRun, run, wantedStep } from './state';

/** In milliseconds. */
const PACE = 500;

async function takeIn(id: string, signal: AbortSignal): Promise<void> {
  const now: Run = await get(`${modelRoute(id)}/run`, {}, signal);
  const shown = run.peek();
  if (!shown || signal.aborted || wantedStep.peek() !== undefined) {
    return;
  }
  const newest = now.steps.at(-1) ?? shown.step;
  if (shown.step === shown.steps.at(-1) && newest !== shown.step) {
    await goToStep(newest);
  } else if (!now.streaming) {
    await exchangeStep(shown.step); // which brings the findings of the run's end
  } else if (now.steps.length !== shown.steps.length) {
    grownRun.value = { id, run: now };
  }
}

export function followStreams(): void {
  effect(() => {
    const model = inspection.model.value;
    if (!model?.run?.streaming) {
      return;
    }
    const watching = new AbortController();
    const look = async () => {
      // The status line says so if the engine is gone, and the next look may find it again.
      await takeIn(model.id, watching.signal).catch(() => {});
      if (!watching.signal.aborted) {
        timer = setTimeout(look, PACE);
      }
    };
    let timer = setTimeout(look, PACE);
    return () => {
      watching.abort();
      clearTimeout(timer);
    };
  });
}
