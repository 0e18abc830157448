import type { ProbeCommand } from '../../api/live';
import type { LiveProbe } from '../../api/types';
import { commands } from '../../commands';
import { activeProbe, isConnected, tell } from './state';

interface Control {
  command: ProbeCommand;
  /** The word on its button. */
  label: string;
  title: string;
  key?: string;
  applies: (probe: LiveProbe) => boolean;
}

const isPaused = ({ state }: LiveProbe): boolean => state === 'paused';

/** The keys are those of the browser's own debugger, which leave F5 to reloading. */
export const controls: readonly Control[] = [
  { command: 'continue', label: 'Continue', title: 'Continue the pass', key: 'F8', applies: isPaused },
  {
    command: 'pause',
    label: 'Pause',
    title: 'Pause the pass at its next module',
    key: 'F8',
    applies: ({ state }) => state === 'running',
  },
  { command: 'module', label: 'Step', title: 'Step to the next module', key: 'F10', applies: isPaused },
  { command: 'step', label: 'Next step', title: 'Run on to the next step', key: 'F9', applies: isPaused },
  { command: 'detach', label: 'Detach', title: 'Let the process go on alone', applies: isConnected },
];

export function commandIdOf({ command }: Control): string {
  return `live.${command}`;
}

for (const control of controls) {
  commands.register({
    id: commandIdOf(control),
    title: control.title,
    group: 'Live',
    key: control.key,
    enabled: () => activeProbe.value !== undefined && control.applies(activeProbe.value),
    run: () => activeProbe.value && tell(activeProbe.value, control.command),
  });
}
