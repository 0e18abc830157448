import { signal } from '@preact/signals';

/** Gives an answer for each subject, in their order. */
export type Asker<T> = (subjects: readonly string[], signal: AbortSignal) => Promise<readonly T[]>;

// Enough for every solid of one picture, and small enough to answer within a frame or two.
const batchLength = 4096;

/** Answers at once from what it knows, and asks about the rest in batches. What is asked follows the screen. */
export class Lookup<T> {
  /** Changes when an answer may have. */
  readonly revision = signal(0);
  readonly isWaiting = signal(false);

  private ask: Asker<T> | undefined;
  private known = new Map<string, T>();
  private outdated = new Map<string, T>();
  private wanted = new Set<string>();
  private request: AbortController | undefined;

  /** Turns to another question. With keepsAnswers the old ones stand in until the new come, so that nothing flickers. */
  reset(ask: Asker<T> | undefined, keepsAnswers: boolean): void {
    this.request?.abort();
    this.request = undefined;
    this.ask = ask;
    const latest = this.known.size > 0 ? this.known : this.outdated;
    this.outdated = ask && keepsAnswers ? latest : new Map();
    this.known = new Map();
    this.wanted = new Set();
    this.isWaiting.value = false;
    this.revision.value = this.revision.peek() + 1;
  }

  /** It is undefined while there is no question, and until the engine has answered. Reading it subscribes to it. */
  of(subject: string): T | undefined {
    void this.revision.value;
    const known = this.known.get(subject);
    if (known !== undefined || !this.ask) {
      return known;
    }
    this.wanted.add(subject);
    if (!this.request) {
      const { ask } = this;
      const request = new AbortController();
      this.request = request;
      queueMicrotask(() => this.load(ask, request.signal));
    }
    return this.outdated.get(subject);
  }

  private async load(ask: Asker<T>, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.wanted.size > 0) {
      this.isWaiting.value = true;
      const subjects = [...this.wanted].slice(0, batchLength);
      const answers = await ask(subjects, signal).catch(() => undefined);
      if (signal.aborted) {
        return;
      }
      if (answers?.length !== subjects.length) {
        // Asking again would fail again on every frame. The status bar tells of a lost engine, the filter of its mistake.
        this.reset(undefined, false);
        return;
      }
      subjects.forEach((subject, place) => {
        this.known.set(subject, answers[place] as T);
        this.wanted.delete(subject);
      });
      this.revision.value = this.revision.peek() + 1;
    }
    if (!signal.aborted) {
      this.request = undefined;
      this.isWaiting.value = false;
    }
  }
}
