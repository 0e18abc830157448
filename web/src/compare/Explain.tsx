// The costly tests, which sharpen provisional verdicts. They go on while the user looks elsewhere.
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { CompareApi } from '../api/compare';
import type { Model, Node } from '../api/types';
import { inspection } from '../context';
import { attempt } from '../context/attempt';
import { readableName } from '../ui/health';
import { prompt } from '../widgets/Prompt';

const running = signal<{ model: string; stop: AbortController } | undefined>(undefined);

export function isExplaining(): boolean {
  return running.value !== undefined && running.value.model === inspection.model.value?.id;
}

export function stopExplaining(): void {
  running.peek()?.stop.abort();
}

async function run(model: Model, node: Node, confirmed: boolean): Promise<void> {
  stopExplaining();
  const job = { model: model.id, stop: new AbortController() };
  running.value = job;
  try {
    const { pending } = await new CompareApi(model.id).explain(node.address, confirmed, job.stop.signal);
    if (pending) {
      prompt({
        title: node.kind === 'model' ? 'Explain the whole change' : `Explain the change of ${readableName(node)}`,
        about: `Looking for low rank, rescaling and permutations takes ${pending.cost}. The verdicts are kept for next time.`,
        action: 'Run',
        submit: async () => attempt(run(model, node, true)),
      });
    }
    await inspection.refresh();
  } catch (error) {
    if (!job.stop.signal.aborted) {
      throw error;
    }
  } finally {
    if (running.peek() === job) {
      running.value = undefined;
    }
  }
}

export function explain(node: Node | undefined): void {
  const model = inspection.model.peek();
  if (model && node) {
    attempt(run(model, node, false));
  }
}

export function ExplainButton({ node, label }: { node: Node; label: string }): JSX.Element {
  if (isExplaining()) {
    return (
      <button type="button" class="button" onClick={stopExplaining}>
        <span class="spinner" />
        Stop explaining
      </button>
    );
  }
  return (
    <button
      type="button"
      class="button"
      data-tip="Runs the costly tests, for low rank, rescaling and permutations. A high cost is stated first."
      onClick={() => explain(node)}
    >
      {label}
    </button>
  );
}
