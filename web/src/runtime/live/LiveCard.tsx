import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Dialog } from '../../ui/Dialog';
import { formatPlural } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { LivePane } from './LivePane';
import { breakpoints, isConnected, probes } from './state';

function summary(): string {
  const connected = probes.value.filter(isConnected).length;
  const armed = breakpoints.value.filter(({ enabled }) => enabled).length;
  if (connected + armed === 0) {
    return 'Stream from PyTorch, and stop at breakpoints';
  }
  return `${formatPlural(connected, 'probe')} connected, ${formatPlural(armed, 'breakpoint')}`;
}

/** The start page's way to the live controls. They give way to the run when its first step arrives. */
export function LiveCard(): JSX.Element {
  const isOpen = useSignal(false);
  const setOpen = (open: boolean) => (): void => {
    isOpen.value = open;
  };
  return (
    <>
      <button type="button" class="start-choice" onClick={setOpen(true)}>
        <span class="clipped">Watch a model run…</span>
        <span class="clipped faint">{summary()}</span>
      </button>
      {isOpen.value && (
        <Dialog label="Watch a model run" class="live-dialog" onClose={setOpen(false)}>
          <div>
            <header class="live-line">
              <strong class="spacer">Watch a model run</strong>
              <IconButton icon="close" label="Close" onClick={setOpen(false)} />
            </header>
            <LivePane />
          </div>
        </Dialog>
      )}
    </>
  );
}
