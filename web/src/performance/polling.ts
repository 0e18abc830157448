import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import type { AnswerState, Question } from '../api/answer';
import { problemOf } from '../api/client';

export const isPageVisible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => {
  isPageVisible.value = !document.hidden;
});

/** Asks again so many milliseconds after each answer, for as long as isWanted holds. */
export function usePolled<T>(question: Question<T>, pause: number, isWanted: boolean): AnswerState<T> {
  const [state, setState] = useState<AnswerState<T>>({});
  useEffect(() => {
    if (!isWanted) {
      return undefined;
    }
    const asking = new AbortController();
    let timer = 0;
    const ask = async (): Promise<void> => {
      const outcome = await question(asking.signal).then(
        (value) => ({ value }),
        (error) => ({ problem: problemOf(error) }),
      );
      if (!asking.signal.aborted) {
        setState(outcome);
        timer = window.setTimeout(ask, pause);
      }
    };
    void ask();
    return () => {
      asking.abort();
      clearTimeout(timer);
    };
  }, [question, pause, isWanted]);
  return state;
}
