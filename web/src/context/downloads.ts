import { signal } from '@preact/signals';
import { api, problemOf } from '../api/client';
import type { Model, Node, Problem } from '../api/types';

/** A fetch of remote values that this page asked for: under way, or failed. */
export interface Download {
  model: Model;
  node: Node;
  /** Stops one that is under way, and forgets one that failed. */
  cancel: () => void;
  problem?: Problem;
}

// Each holds one of the browser's six connections to the engine, and the rest of the page needs some.
const mostAtOnce = 3;

/** The downloads of this page. One goes on when the selection moves away. */
export class Downloads {
  readonly all = signal<readonly Download[]>([]);
  private running = 0;
  /** What wakes those that wait for a turn. */
  private readonly waiting: (() => void)[] = [];

  /** The download that was asked for exactly this node. */
  of(model: Model, node: Node): Download | undefined {
    return this.all.value.find((each) => each.model.id === model.id && each.node.address === node.address);
  }

  /** Fetches a node, and waits for onEnd before it stops counting as under way. */
  async run(model: Model, node: Node, onEnd: () => Promise<void>): Promise<void> {
    const earlier = this.of(model, node);
    if (earlier && !earlier.problem) {
      return;
    }
    const controller = new AbortController();
    const download: Download = { model, node, cancel: () => controller.abort() };
    this.replace(earlier, download);
    let failed: Download | undefined;
    try {
      await this.fetchInTurn(model, node, controller.signal);
    } catch (error) {
      if (!controller.signal.aborted) {
        failed = { model, node, problem: problemOf(error), cancel: () => this.replace(failed, undefined) };
      }
    }
    await onEnd();
    this.replace(download, failed);
  }

  cancelAllOf(modelId: string): void {
    for (const download of this.all.value.filter(({ model }) => model.id === modelId)) {
      download.cancel();
    }
  }

  private async fetchInTurn(model: Model, node: Node, signal: AbortSignal): Promise<void> {
    while (this.running >= mostAtOnce) {
      await new Promise<void>((resolve) => {
        this.waiting.push(resolve);
        signal.addEventListener('abort', () => resolve());
      });
      signal.throwIfAborted();
    }
    this.running++;
    try {
      await api.model(model.id).fetch(node.address, signal);
    } finally {
      this.running--;
      for (const wake of this.waiting.splice(0)) {
        wake();
      }
    }
  }

  private replace(old: Download | undefined, next: Download | undefined): void {
    const others = this.all.value.filter((each) => each !== old);
    this.all.value = next ? [...others, next] : others;
  }
}
