// Moves through a run's steps and tokens.
import { computed, signal } from '@preact/signals';
import { untilQuiet } from '../api/client';
import { clamp } from '../ui/clamp';
import { goToStep, run, runProblem, selectToken, token, tokenTexts, wantedStep } from './state';

/** In milliseconds: how long a step stays on the stage, and the most that its pictures are waited for. */
const DWELL = 350;
const LONGEST_WAIT = 2000;

/** The place among the run's steps of the one that is shown, or on its way. */
export const stepPlace = computed(() => run.value?.steps.indexOf(wantedStep.value ?? run.value.step) ?? -1);

export function canStep(by: number): boolean {
  return run.value?.steps[stepPlace.value + by] !== undefined;
}

export async function goToPlace(place: number): Promise<void> {
  const step = run.peek()?.steps[place];
  if (step !== undefined) {
    await goToStep(step);
  }
}

/** Stands for one press of Play, so that an earlier one cannot go on beside it. */
const playing = signal<symbol | undefined>(undefined);
export const isPlaying = computed(() => playing.value !== undefined);

export function pause(): void {
  playing.value = undefined;
}

/** Plays to the last step. From there, it starts again at the first. */
export async function play(): Promise<void> {
  const press = Symbol();
  const file = run.peek()?.file;
  playing.value = press;
  let place = canStep(1) ? stepPlace.peek() + 1 : 0;
  while (playing.peek() === press && run.peek()?.file === file) {
    await goToPlace(place);
    if (runProblem.peek() || !canStep(1)) {
      break;
    }
    await untilQuiet(LONGEST_WAIT);
    await new Promise((resolve) => setTimeout(resolve, DWELL));
    place = stepPlace.peek() + 1;
  }
  if (playing.peek() === press) {
    pause();
  }
}

/** With no token selected, it starts at the end that it moves away from. */
export function moveToken(by: number): void {
  const count = tokenTexts.peek().length;
  const from = token.peek() ?? (by > 0 ? (run.peek()?.tokens?.past ?? 0) - 1 : count);
  selectToken(clamp(from + by, 0, count - 1));
}
