// Follows a morph's place among its parents from a quick estimate to the exact figures.
import { signal, useSignal } from '@preact/signals';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import { problemOf } from '../../api/client';
import type { Bead, LineageRequest, Pending, Problem } from '../../api/types';

/** In milliseconds: how long a draft must rest before all its values are read, and how often long work is looked at. */
const REST = 400;
const LOOK = 200;

interface Answered {
  bead: Bead;
  pending?: Pending;
  isWaiting?: boolean;
}

export interface Refining<T> {
  /** It may be of an earlier draft. */
  value: T | undefined;
  problem: Problem | undefined;
  /** What the exact figures would cost, while that waits for the user. */
  pending: Pending | undefined;
  isWorking: boolean;
  /** Accepts that cost, or tries again. */
  measure(): void;
}

type Ask<T> = (request: LineageRequest, signal: AbortSignal) => Promise<T>;

interface Refinement<T> {
  /** The id of the model. */
  model: string;
  key: unknown[];
  ask: Ask<T>;
  /** Without it, an estimate is left as it is. */
  measures: boolean;
  isExact?(value: T): boolean;
  /** Lets a new answer keep what it lacks from the last. */
  merge?(last: T, next: T): T;
}

/** Counts the measurements that have ended, for those who did not ask for them. */
export const measurements = signal(0);

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Makes a long request, and shows what is known meanwhile. */
async function watch<T>(
  ask: Ask<T>,
  request: LineageRequest,
  signal: AbortSignal,
  show: (value: T) => void,
): Promise<T> {
  const ended = new AbortController();
  const looking = AbortSignal.any([signal, ended.signal]);
  const look = async (): Promise<void> => {
    while (!looking.aborted) {
      await pause(LOOK);
      const value = await ask({ effort: '', confirmed: false }, looking);
      looking.throwIfAborted();
      show(value);
    }
  };
  // The long request reports any failure.
  look().catch(() => {});
  try {
    return await ask(request, signal);
  } finally {
    ended.abort();
  }
}

export function useRefining<T extends Answered>(of: Refinement<T>): Refining<T> {
  const state = useSignal<Omit<Refining<T>, 'measure'>>({
    value: undefined,
    problem: undefined,
    pending: undefined,
    isWorking: true,
  });
  const attempts = useSignal(0);
  // Consent and a cancellation both hold for one draft, whatever is selected in it.
  const wishes = useMemo(() => ({ confirmed: false, stopped: false }), [of.model]);

  const refine = async (signal: AbortSignal): Promise<Pending | undefined> => {
    const show = (next: T): T => {
      signal.throwIfAborted();
      const last = state.peek().value;
      state.value = { ...state.peek(), value: last && of.merge ? of.merge(last, next) : next };
      return next;
    };
    const { confirmed, stopped } = wishes;
    const isExact = (value: T) => of.isExact?.(value) ?? ['exact', 'none'].includes(value.bead.standing);
    let value = show(await of.ask({ effort: '', confirmed }, signal));
    if (!stopped && (value.isWaiting ?? value.bead.standing === 'waiting')) {
      value = show(await watch(of.ask, { effort: 'sample', confirmed }, signal, show));
    }
    if (stopped || isExact(value) || !of.measures) {
      return undefined;
    }
    await pause(confirmed ? 0 : REST);
    const { pending } = show(await watch(of.ask, { effort: 'exact', confirmed }, signal, show));
    if (!pending) {
      measurements.value++;
    }
    return pending;
  };

  useLayoutEffect(() => {
    const control = new AbortController();
    const end = (pending: Pending | undefined, problem: Problem | undefined): void => {
      if (!control.signal.aborted) {
        wishes.stopped ||= problem !== undefined;
        state.value = { value: state.peek().value, pending, problem, isWorking: false };
      }
    };
    state.value = { ...state.peek(), problem: undefined, isWorking: true };
    refine(control.signal).then(
      (pending) => end(pending, undefined),
      (error) => end(undefined, problemOf(error)),
    );
    return () => control.abort();
  }, [of.model, attempts.value, ...of.key]);

  const measure = (): void => {
    // Only a cost that is on the screen can be accepted.
    wishes.confirmed ||= state.peek().pending !== undefined;
    wishes.stopped = false;
    attempts.value++;
  };
  return { ...state.value, measure };
}
