// What a click on a remote tensor may bring besides its values: a sample in their place, and its tokens.
import { signal } from '@preact/signals';
import { Answer, type AnswerState } from '../api/answer';
import { problemOf } from '../api/client';
import { downloadTokens, takeSample } from '../api/region';
import type { Excerpt, Model, Problem } from '../api/types';

/** The sample of one tensor at a time. */
export class Sampling {
  private readonly subject = signal<{ model: string; address: string } | undefined>(undefined);
  private readonly answer = new Answer<Excerpt>();

  /** It is undefined unless a sample of this tensor was asked for. */
  of(model: Model, address: string): AnswerState<Excerpt> | undefined {
    const subject = this.subject.value;
    return subject?.model === model.id && subject.address === address ? this.answer.state.value : undefined;
  }

  /** The sample is shown once onTaken has run. */
  take(model: Model, address: string, onTaken: () => Promise<void>): void {
    this.drop();
    this.subject.value = { model: model.id, address };
    this.answer.ask(async (signal) => {
      const sample = await takeSample(model.id, address, signal);
      await onTaken();
      return sample;
    });
  }

  drop(): void {
    this.subject.value = undefined;
    this.answer.ask(undefined);
  }
}

/** The downloads of tokenizers that this page has begun, by model id. One with no problem is under way or done. */
export class TokenDownloads {
  private readonly all = signal<Readonly<Record<string, { problem?: Problem }>>>({});

  of(model: Model): { problem?: Problem } | undefined {
    return this.all.value[model.id];
  }

  async run(model: Model): Promise<void> {
    this.all.value = { ...this.all.peek(), [model.id]: {} };
    try {
      await downloadTokens(model.id);
    } catch (error) {
      this.all.value = { ...this.all.peek(), [model.id]: { problem: problemOf(error) } };
    }
  }
}
