import { computed, type ReadonlySignal, signal } from '@preact/signals';

/** A value, what it is the value of, and how many milliseconds must pass before the next one of that is shown. */
interface Step<T> {
  value: T;
  series: unknown;
  rest: number;
}

// A shorter rest is not worth a timer.
const shortestRest = 250;

/** Follows a value, but skips those that come during a rest. The last one is never lost, and a new series shows at once. */
export function paced<T>(steps: ReadonlySignal<Step<T>>): ReadonlySignal<T> {
  const restsEnded = signal(0);
  let shown: Step<T> | undefined;
  let resting: ReturnType<typeof setTimeout> | undefined;
  const endRest = (): void => {
    resting = undefined;
    restsEnded.value++;
  };
  return computed(() => {
    void restsEnded.value;
    const step = steps.value;
    if (!shown || shown.series !== step.series || (resting === undefined && shown.value !== step.value)) {
      shown = step;
      clearTimeout(resting);
      resting = step.rest >= shortestRest ? setTimeout(endRest, step.rest) : undefined;
    }
    return shown.value;
  });
}
