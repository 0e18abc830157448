import { computed } from '@preact/signals';
import { SampleBytes } from '../api/types';
import { Downloads } from './downloads';
import type { Engine } from './engine';
import { Sampling, TokenDownloads } from './extras';
import type { Landing } from './move';
import type { Navigator } from './navigator';
import { expressionOf } from './spot';

/**
 * Whether the values under the selected node can be read. Pending ones wait for an analysis that the user must start,
 * and of recorded ones there are only statistics.
 */
export type Values = 'none' | 'ready' | 'remote' | 'fetching' | 'pending' | 'recorded' | 'unreadable';

/** Whether the selection's values are here, and the ways of bringing them. */
export class RemoteValues {
  private readonly sampling = new Sampling();

  readonly downloads = new Downloads();
  readonly tokenDownloads = new TokenDownloads();

  /** The download of the selected node, under way or failed. */
  readonly download = computed(() => {
    const { model, detail } = this.shown;
    return model && detail && this.downloads.of(model, detail.node);
  });

  readonly values = computed<Values>(() => {
    const detail = this.navigator.detail.value;
    if (!detail) {
      return 'none';
    }
    if (detail.tensor?.problem) {
      return detail.tensor.recorded ? 'recorded' : 'unreadable';
    }
    if (this.download.value && !this.download.value.problem) {
      return 'fetching';
    }
    if (detail.remoteBytes > 0) {
      return 'remote';
    }
    return detail.pending?.costly ? 'pending' : 'ready';
  });

  /** Whether the selected tensor is remote, and so large that a sample of it is less than the whole. */
  readonly canSample = computed(() => {
    const detail = this.navigator.detail.value;
    const isStored = detail?.tensor !== undefined && expressionOf(detail.node.address) === undefined;
    return isStored && !detail.tensor?.indexOnly && this.values.value === 'remote' && detail.remoteBytes > SampleBytes;
  });

  /** The sample that stands in for the selected tensor's values while they are remote, if one was asked for. */
  readonly sample = computed(() => {
    const { model, detail } = this.shown;
    return model && detail?.remoteBytes ? this.sampling.of(model, detail.node.address) : undefined;
  });

  constructor(
    private readonly navigator: Navigator,
    private readonly engine: Engine,
  ) {}

  private get shown() {
    return { model: this.navigator.model.value, detail: this.navigator.detail.value };
  }

  /** Downloads what is remote under the selected node. */
  async fetchSelected(): Promise<void> {
    const { model, detail } = this.shown;
    if (model && detail) {
      this.fetchTokensOnce();
      await this.downloads.run(model, detail.node, () => this.navigator.refresh());
    }
  }

  /** Downloads some rows of the selected tensor, for its figures. */
  sampleSelected(): void {
    const { model, detail } = this.shown;
    if (model && detail) {
      this.sampling.take(model, detail.node.address, () => this.navigator.refresh());
    }
  }

  /** Downloads the vocabulary of the model's tokenizer. */
  async fetchTokens(): Promise<void> {
    const model = this.navigator.model.peek();
    if (model) {
      await this.tokenDownloads.run(model);
      await this.navigator.refresh();
    }
  }

  /** Tokens come with the first tensor that has any. After a failure, only the user tries again. */
  private fetchTokensOnce(): void {
    const { model, detail } = this.shown;
    if (model && detail?.tensor?.remoteTokenBytes && !this.tokenDownloads.of(model)) {
      void this.fetchTokens();
    }
  }

  follow({ sameNode, isChoice }: Landing): void {
    const { detail } = this.shown;
    if (!sameNode) {
      this.sampling.drop();
    }
    if (isChoice && detail?.tensor && !detail.tensor.indexOnly) {
      this.fetchForClick(detail.remoteBytes);
    }
  }

  /** Choosing a tensor downloads it if it is small, and otherwise a sample of it. */
  private fetchForClick(remoteBytes: number): void {
    const values = this.values.value;
    // A sample may leave so little that it is under the limit, but its full read is still the user's to ask for.
    if (this.sample.value) {
      return;
    }
    if (values === 'ready') {
      this.fetchTokensOnce();
    } else if (values === 'remote' && remoteBytes <= (this.engine.start.value?.fetchLimit ?? 0)) {
      void this.fetchSelected();
    } else if (this.canSample.value) {
      this.sampleSelected();
    }
  }
}
