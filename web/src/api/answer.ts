import { signal } from '@preact/signals';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { problemOf } from './client';
import type { Problem } from './types';

export type Question<T> = (signal: AbortSignal) => Promise<T>;

/** With neither a value nor a problem, the question is still out, or there is none. */
export interface AnswerState<T> {
  value?: T;
  problem?: Problem;
}

/** How long an answer outlives its question, in milliseconds, so that a quick next one replaces it with no flicker. */
export const grace = 200;

/** Counts the times that the shown model has given way to an edited one, of which every question is asked again. */
export const successions = signal(0);

/** The engine's answer to the latest of a series of questions. */
export class Answer<T> {
  readonly state = signal<AnswerState<T>>({});
  private question: Question<T> | undefined;
  private request: AbortController | undefined;
  private outdated = false;
  private expiry: ReturnType<typeof setTimeout> | undefined;

  /** Drops the last question, and asks another if there is one. */
  ask(question: Question<T> | undefined): void {
    this.request?.abort();
    this.request = undefined;
    this.question = question;
    this.state.value = question ? { value: this.state.peek().value } : {};
    if (question) {
      this.expiry ??= setTimeout(() => this.expire(), grace);
      this.refresh();
    }
  }

  /** Asks a successor what was asked of the model before it. That one's answer stays for as long as this takes. */
  carryOver(question: Question<T> | undefined): void {
    const isExpiring = this.expiry !== undefined;
    this.ask(question);
    if (!isExpiring) {
      clearTimeout(this.expiry);
      this.expiry = undefined;
    }
  }

  /** Asks the same again. A request that is out is left to finish, or frequent refreshes would starve it. */
  refresh(): void {
    this.outdated = true;
    if (this.question && !this.request) {
      this.request = new AbortController();
      void this.load(this.question, this.request.signal);
    }
  }

  private async load(question: Question<T>, signal: AbortSignal): Promise<void> {
    while (this.outdated) {
      this.outdated = false;
      const outcome = await question(signal).then(
        (value) => ({ value }),
        (error) => ({ problem: problemOf(error) }),
      );
      if (signal.aborted) {
        return;
      }
      clearTimeout(this.expiry);
      this.expiry = undefined;
      this.state.value = outcome;
    }
    this.request = undefined;
  }

  private expire(): void {
    this.expiry = undefined;
    this.state.value = {};
  }
}

export interface Asked<T> extends AnswerState<T> {
  retry: () => void;
}

/** Asks a question whenever the key changes, and the same one again whenever the revision does. */
export function useAnswer<T>(key: unknown[], question: Question<T> | undefined, revision?: unknown): Asked<T> {
  const answer = useMemo(() => new Answer<T>(), []);
  const succession = successions.value;
  const asked = useMemo(() => ({ question, revision }), [...key, question === undefined, succession]);
  const known = useRef(succession);

  useLayoutEffect(() => () => answer.ask(undefined), [answer]);
  useLayoutEffect(() => {
    if (known.current === succession) {
      answer.ask(asked.question);
    } else {
      answer.carryOver(asked.question);
    }
    known.current = succession;
  }, [answer, asked]);
  useLayoutEffect(() => {
    if (asked.revision !== revision) {
      asked.revision = revision;
      answer.refresh();
    }
  }, [answer, asked, revision]);

  return { ...answer.state.value, retry: () => answer.ask(asked.question) };
}
