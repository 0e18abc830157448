import type { JSX } from 'preact';
import { readableRef } from '../api/reference';
import type { Run } from '../api/types';
import { commands, isEnabled } from '../commands';
import { CommandTextButton } from '../commands/CommandButton';
import { formatSentence } from '../ui/format';
import { ProblemNote } from '../ui/states';
import { DEMO_RUN } from './commands';
import { isConnected, isShown, probes } from './live/state';
import { StepScrubber } from './StepScrubber';
import { run, runProblem, runtimeSections } from './state';
import { TokenStrip } from './TokenStrip';

function NoRun(): JSX.Element {
  const layOver = commands.get('run.layOver');
  return (
    <div class="run-none">
      <div>
        <h3>No trace is open</h3>
        <p class="muted">A trace holds what a model computed: activations, attention, routing and gradients.</p>
        <div class="run-row">
          <CommandTextButton command="run.demo" label={`Open ${DEMO_RUN}`} primary />
          {layOver && isEnabled(layOver) && (
            <CommandTextButton command="run.layOver" label="Lay a trace over this model…" />
          )}
        </div>
      </div>
      <pre class="mono">
        {`# pip install ./sdk/python
with tensormorph.trace(model, "run.tmrun", level="full"):
    model(**inputs).loss.backward()
# or: python -m tensormorph MODEL "A prompt" -o run.tmrun`}
      </pre>
    </div>
  );
}

function Standing({ run: { partial, ended, weights } }: { run: Run }): JSX.Element {
  // The section on live probes says how such a run stands.
  const isLive = probes.value.some((probe) => isConnected(probe) && isShown(probe));
  return (
    <>
      {partial && (
        <span class="mark warning" data-tip="The pass is paused, or an exception ended it. Later modules have not run.">
          partial step
        </span>
      )}
      {!ended && !isLive && (
        <>
          <span class="mark warning" data-tip="The trace has no end mark. It is shown up to its last whole step.">
            killed or still running
          </span>
          <CommandTextButton command="run.newest" label="Newest step" />
        </>
      )}
      {weights && <span class="muted clipped run-weights">over {readableRef(weights)}</span>}
      <CommandTextButton command="run.weights" label={weights ? 'Change…' : 'Choose the weights…'} />
    </>
  );
}

export function RuntimePanel(): JSX.Element {
  const open = run.value;
  return (
    <div class="run-panel">
      {!open && <NoRun />}
      {runtimeSections.all.value.map(({ id, Component }) => (
        <Component key={id} />
      ))}
      {open && (
        <>
          <div class="run-row">
            <StepScrubber run={open} />
            <Standing run={open} />
          </div>
          {runProblem.value && <ProblemNote problem={runProblem.value} />}
          {open.tokens && <TokenStrip tokens={open.tokens} />}
          {open.notes?.map((note) => (
            <p key={note} class="muted">
              {formatSentence(note)}
            </p>
          ))}
        </>
      )}
    </div>
  );
}
