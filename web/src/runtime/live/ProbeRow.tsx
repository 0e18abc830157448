import type { JSX } from 'preact';
import type { LivePause, LiveProbe } from '../../api/types';
import { describeCommand } from '../../commands';
import { Code } from '../../query/Code';
import { formatBytes, formatSentence } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { commandIdOf, controls } from './commands';
import { follow, followed, showProbe } from './follow';
import { isConnected, tell } from './state';

const stateWords: Record<LiveProbe['state'], string> = {
  running: 'Running',
  pausing: 'Pausing…',
  paused: 'Paused',
  silent: 'Connection lost',
  ended: 'Ended',
  detached: 'Detached',
};

/** A module has one pause for what it returns, and others for its gradients, which their names tell apart. */
function placeOf({ module, capture }: LivePause): string {
  if (!/(^|\.)output$/.test(capture)) {
    return capture;
  }
  // A Sequential's modules have only numbers for names.
  return /^\d+$/.test(module) ? `module ${module}` : module || 'the model';
}

function Why({ probe, pause }: { probe: LiveProbe; pause: LivePause }): JSX.Element {
  return (
    <p class="live-why" role="status">
      <span>
        Paused at{' '}
        <button type="button" class="link mono" data-tip={`Show ${pause.capture}`} onClick={() => showProbe(probe)}>
          {placeOf(pause)}
        </button>
        {pause.condition && (
          <>
            {' by '}
            <Code text={pause.condition} />
          </>
        )}
      </span>
      {pause.readings.map(({ field, value }) => (
        <span key={field} class="mono">
          <span class="muted">{field}</span> {value}
        </span>
      ))}
    </p>
  );
}

function Controls({ probe }: { probe: LiveProbe }): JSX.Element {
  return (
    <div class="live-line">
      {probe.state === 'pausing' && (
        <button type="button" class="button" onClick={() => tell(probe, 'continue')}>
          Do not pause
        </button>
      )}
      {controls
        .filter(({ applies }) => applies(probe))
        .map((control) => (
          <button
            type="button"
            key={control.command}
            class={control.command === 'continue' ? 'button primary' : 'button'}
            data-tip={describeCommand(commandIdOf(control))}
            onClick={() => tell(probe, control.command)}
          >
            {control.label}
            {control.key && <span class="live-key">{control.key}</span>}
          </button>
        ))}
    </div>
  );
}

/** A process that streams its run: how it stands, and what it can be told. */
export function ProbeRow({ probe }: { probe: LiveProbe }): JSX.Element {
  const name = probe.name || 'probe';
  const hasStep = probe.written > 0;
  return (
    <li class="live-probe" data-state={probe.state}>
      <div class="live-line">
        <strong class="live-state">{stateWords[probe.state]}</strong>
        <button type="button" class="link" data-tip={probe.file} disabled={!hasStep} onClick={() => showProbe(probe)}>
          {name}
        </button>
        <span class="muted spacer clipped">
          {hasStep ? `step ${probe.step}` : 'no step yet'} · {formatBytes(probe.bytes)}
        </span>
        {isConnected(probe) && (
          <label data-tip="Show each new step as it arrives">
            <input
              type="checkbox"
              checked={followed.value === probe.id}
              onChange={(event) => follow(event.currentTarget.checked ? probe : undefined)}
            />
            Follow
          </label>
        )}
        {!isConnected(probe) && (
          <IconButton
            icon="close"
            label={`Forget ${name}`}
            tip="Take it off the list. Its file stays."
            onClick={() => tell(probe, 'forget')}
          />
        )}
      </div>
      {probe.pause && <Why probe={probe} pause={probe.pause} />}
      {probe.reason && <p class="muted">{formatSentence(probe.reason)}</p>}
      {isConnected(probe) && <Controls probe={probe} />}
    </li>
  );
}
