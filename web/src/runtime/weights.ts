// Lays a run and its weights over each other.
import { effect, untracked } from '@preact/signals';
import { successions } from '../api/answer';
import { ApiError, api } from '../api/client';
import { inspection } from '../context';
import { prompt } from '../widgets/Prompt';
import { exchangeRun, referenceOf, run, runProblem } from './state';

/** Keeps the step. With empty weights, the run stands alone. */
export function layUnder(weights: string): Promise<boolean> {
  const open = run.peek();
  return open ? exchangeRun(referenceOf({ file: open.file, weights }, open.step)) : Promise.resolve(false);
}

export function askForWeights(): void {
  prompt({
    title: 'Lay the weights under this run',
    label: 'The model that ran',
    value: run.peek()?.weights || run.peek()?.suggested,
    action: 'Open',
    submit: async (weights) => {
      const problem = !(await layUnder(weights.trim())) && runProblem.peek();
      if (problem) {
        // The dialog shows it, where the reference can be mended.
        runProblem.value = undefined;
        throw new ApiError(400, problem);
      }
    },
  });
}

export function askForTrace(): void {
  const weights = run.peek()?.weights ?? inspection.model.peek()?.ref ?? '';
  prompt({
    title: 'Lay a trace over this model',
    label: 'A .tmrun file',
    action: 'Open',
    submit: async (file) => {
      const both = await api.open(referenceOf({ file: file.trim(), weights }));
      await inspection.openAt(both.ref, inspection.detail.peek()?.node.address ?? '', {});
    },
  });
}

/** Tries once for each opening of a run, so that weights that were refused or taken away stay so. */
export function layWeightsAtHand(): void {
  let known = successions.peek();
  effect(() => {
    const model = inspection.model.value;
    const open = model?.run;
    const isSuccessor = known !== successions.peek();
    known = successions.peek();
    if (isSuccessor) {
      return;
    }
    runProblem.value = undefined;
    if (open && !open.weights && open.atHand && open.suggested) {
      // Without a step of its own, the reference goes on meaning the last.
      untracked(() => void exchangeRun(`${open.suggested}+${model.ref}`));
    }
  });
}
