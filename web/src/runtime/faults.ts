// The ways to where a run goes wrong: its first NaN or Inf, and where it parts from another.
import { get, problemOf } from '../api/client';
import type { Divergence, DivergencePoint, Finding } from '../api/types';
import { fetchProblems } from '../api/validation';
import { commands } from '../commands';
import { hasModel, inspection } from '../context';
import { goToStep, run } from './state';

/** A run's own origin comes before a fault of the weights under it. */
const NON_FINITE_CODES = ['first-non-finite', 'non-finite'];
const RUN_IS_FINITE = 'no step of this run holds a NaN or Inf, outside its attention masks';

/** Selects a finding's place, in its step if it has one. */
export async function goToFinding({ step, reference }: Finding): Promise<void> {
  if (step !== undefined && run.peek() && step !== run.peek()?.step) {
    await goToStep(step);
    if (step !== run.peek()?.step) {
      return;
    }
  }
  if (reference) {
    await inspection.select(reference);
  }
}

function tell(cause: string, cure = ''): void {
  inspection.remark.value = { subject: '', cause, cure };
}

/** Runs a search of the open model, which the user's next move gives up. */
async function search(look: (modelId: string, signal: AbortSignal) => Promise<void>): Promise<void> {
  const model = inspection.model.peek();
  const signal = inspection.untilNextMove();
  try {
    if (model) {
      await look(model.id, signal);
    }
  } catch (error) {
    if (!signal.aborted) {
      inspection.problem.value = problemOf(error);
    }
  }
}

async function goToFirstNonFinite(modelId: string, signal: AbortSignal): Promise<void> {
  const { findings, checked, tensors } = await fetchProblems(modelId, '', signal);
  const [first] = NON_FINITE_CODES.flatMap((wanted) => findings.filter(({ code }) => code === wanted));
  if (first) {
    await goToFinding(first);
  } else if (run.peek()) {
    tell(RUN_IS_FINITE);
  } else if (checked < tensors) {
    tell('no NaN or Inf has been found so far', 'try again once every tensor is indexed');
  } else {
    tell('no NaN or Inf was found');
  }
}

async function goToWeightAtFault(modelId: string, signal: AbortSignal): Promise<void> {
  const { findings, checked, tensors } = await fetchProblems(modelId, '', signal);
  const found = (wanted: string) => findings.find(({ code }) => code === wanted);
  const weight = found('weight-at-fault');
  if (weight) {
    await goToFinding(weight);
  } else if (!found('first-non-finite')) {
    tell(RUN_IS_FINITE);
  } else if (!run.peek()?.weights) {
    tell('a trace does not hold the weights', 'press “Choose the weights…” in the Runtime panel');
  } else if (checked < tensors) {
    tell('no weight has been found at fault so far', 'try again once the module’s weights are indexed');
  } else {
    tell('no single weight of the module explains its NaN or Inf', 'follow the channel in the Inspector');
  }
}

export function fetchDivergence(modelId: string, signal: AbortSignal): Promise<Divergence> {
  return get(`models/${encodeURIComponent(modelId)}/run/divergence`, {}, signal);
}

export function goToPoint({ model, address }: DivergencePoint): Promise<void> {
  return model ? inspection.openAt(model, address) : inspection.select(address);
}

async function goToFirstDivergence(modelId: string, signal: AbortSignal): Promise<void> {
  const { first, story } = await fetchDivergence(modelId, signal);
  if (first) {
    await goToPoint(first);
  } else {
    tell(story[0] ?? '');
  }
}

commands.register(
  {
    id: 'run.firstNonFinite',
    title: 'First non-finite value',
    group: 'Go',
    key: '!',
    enabled: hasModel,
    run: () => void search(goToFirstNonFinite),
  },
  {
    id: 'run.weightAtFault',
    title: 'Weight behind the first NaN or Inf',
    group: 'Go',
    enabled: () => run.value !== undefined,
    run: () => void search(goToWeightAtFault),
  },
  {
    id: 'run.firstDivergence',
    title: 'First divergence',
    group: 'Go',
    key: '~',
    enabled: () => inspection.model.value?.ofRuns === true,
    run: () => void search(goToFirstDivergence),
  },
);
