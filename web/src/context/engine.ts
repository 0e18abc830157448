import { batch, computed, effect, signal } from '@preact/signals';
import { api, problemOf, requestsOut } from '../api/client';
import type { Metric, Problem, Start, Status } from '../api/types';
import { isReadOnly } from './readOnly';

const briskPoll = 250;
const idlePoll = 2000;

/** What is known of the engine itself, whichever model is shown. */
export class Engine {
  readonly start = signal<Start | undefined>(undefined);
  readonly status = signal<Status | undefined>(undefined);
  /** Why the engine cannot be reached, while it cannot. */
  readonly lost = signal<Problem | undefined>(undefined);
  readonly metrics = computed<ReadonlyMap<string, Metric>>(
    () => new Map(this.start.value?.metrics.map((metric) => [metric.id, metric])),
  );

  /** Polls the status for as long as the page lives: briskly while there is work, slowly when there is none. */
  async watch(): Promise<never> {
    let asked = false;
    let wake = (): void => {};
    effect(() => {
      if (requestsOut.value > 0) {
        asked = true;
        wake();
      }
    });
    for (;;) {
      asked = false;
      await this.poll();
      const status = this.lost.value ? undefined : this.status.value;
      const working = status?.tasks.length || status?.live.probes.some(({ state }) => /running|pausing/.test(state));
      if (!working && !asked && requestsOut.value === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, idlePoll);
        });
      }
      await new Promise((resolve) => setTimeout(resolve, briskPoll));
    }
  }

  /** Loads Start again, for the recent models in it. */
  async refreshStart(): Promise<void> {
    try {
      this.start.value = await api.start();
    } catch (error) {
      this.lost.value = problemOf(error);
    }
  }

  /** Asks for the status at once. */
  async poll(): Promise<void> {
    try {
      const [status, start] = await Promise.all([api.status(), this.start.value ? undefined : api.start()]);
      batch(() => {
        this.status.value = status;
        this.start.value ??= start;
        isReadOnly.value = this.start.value?.readOnly ?? false;
        this.lost.value = undefined;
      });
    } catch (error) {
      this.lost.value = problemOf(error);
    }
  }
}
