// Explicit analysis states a high cost before it runs, shows how far it is, and can be stopped.
import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import type { Pending, Problem } from '../api/types';
import { describeCommand } from '../commands';
import { registerOffer, useOffer } from '../commands/offer';
import { Empty, Loading, ProblemState } from '../ui/states';
import { TaskList } from './TaskList';

/** What the Run button on the stage would do. */
const offered = registerOffer({
  id: 'analysis.run',
  title: 'Run the analysis that the view waits for',
  group: 'Analysis',
});

type Phase = 'unconfirmed' | 'confirmed' | 'cancelled';

interface Requested<T> {
  value: T | undefined;
  problem: Problem | undefined;
  isCancelled: boolean;
  /** It was confirmed, and has no outcome yet. */
  isRunning: boolean;
  run: () => void;
  cancel: () => void;
}

/** Asks without confirming whenever the key changes, and with it once run is called. */
export function useRequest<T>(
  key: unknown[],
  ask: (confirmed: boolean, signal: AbortSignal) => Promise<T>,
): Requested<T> {
  const asked = useMemo(() => ({ phase: 'unconfirmed' as Phase, turn: 0 }), key);
  const [, redraw] = useState({});
  const enter = (phase: Phase): void => {
    asked.phase = phase;
    asked.turn++;
    redraw({});
  };
  const isCancelled = asked.phase === 'cancelled';
  const { value, problem } = useAnswer(
    [asked, asked.turn],
    isCancelled ? undefined : (signal) => ask(asked.phase === 'confirmed', signal),
  );
  const isRunning = asked.phase === 'confirmed' && !value && !problem;
  return { value, problem, isCancelled, isRunning, run: () => enter('confirmed'), cancel: () => enter('cancelled') };
}

/** States a cost, with the button that accepts it. */
export function Offer(props: { title: string; children: ComponentChildren; run: () => void }): JSX.Element {
  useOffer(offered, props.run);
  return (
    <Empty title={props.title}>
      <p>{props.children}</p>
      <button type="button" class="button primary" data-tip={describeCommand('analysis.run')} onClick={props.run}>
        Run
      </button>
    </Empty>
  );
}

/** Fills the stage until a request has its result. */
export function Waiting(props: { title: string; request: Requested<{ pending?: Pending }> }): JSX.Element {
  const { value, problem, isCancelled, run, cancel } = props.request;
  if (problem) {
    return <ProblemState problem={problem} onRetry={run} />;
  }
  if (isCancelled || value?.pending) {
    return (
      <Offer title={props.title} run={run}>
        {value?.pending ? `This takes ${value.pending.cost}. The result is kept for next time.` : 'It was cancelled.'}
      </Offer>
    );
  }
  return (
    <div class="analysis-running" aria-busy="true">
      <Loading label={props.title}>
        <div class="jobs">
          <TaskList cancellable={false} />
        </div>
        <button type="button" class="button" onClick={cancel}>
          Cancel
        </button>
      </Loading>
    </div>
  );
}
