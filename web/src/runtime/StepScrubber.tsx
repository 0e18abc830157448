import type { JSX } from 'preact';
import type { Run } from '../api/types';
import { describeCommand, runCommand } from '../commands';
import { CommandButton } from '../commands/CommandButton';
import { formatCount } from '../ui/format';
import { IconButton } from '../ui/Icon';
import { goToPlace, isPlaying, pause, stepPlace } from './player';

/** Steps may have gaps in their numbers, so the slider runs over their places. */
export function StepScrubber({ run: { steps, step } }: { run: Run }): JSX.Element {
  const shown = steps[stepPlace.value] ?? step;
  const isAlone = steps.length < 2;
  return (
    <fieldset class="run-steps" aria-label="Steps">
      <CommandButton id="run.previousStep" icon="previous" />
      <IconButton
        icon={isPlaying.value ? 'pause' : 'run'}
        label={isPlaying.value ? 'Pause' : 'Play'}
        tip={describeCommand('run.play')}
        disabled={isAlone}
        onClick={() => runCommand('run.play')}
      />
      <CommandButton id="run.nextStep" icon="next" />
      <input
        type="range"
        aria-label="Step"
        aria-valuetext={`step ${shown}`}
        data-focus
        min={0}
        max={steps.length - 1}
        value={stepPlace.value}
        disabled={isAlone}
        onInput={(event) => {
          pause();
          void goToPlace(event.currentTarget.valueAsNumber);
        }}
      />
      <output class="number" aria-busy={shown !== step}>
        <strong>Step {formatCount(shown)}</strong>{' '}
        <span class="muted">{isAlone ? '' : `of ${steps[0]}–${steps.at(-1)}`}</span>
      </output>
    </fieldset>
  );
}
