import type { JSX } from 'preact';
import { commands, runCommand } from '../commands';
import { keyLabel } from '../commands/keys';

interface OverlayItemProps {
  command: string;
  label: string;
  explanation: string;
  isShown: boolean;
}

/** The switch of an overlay, in a menu of the heatmap or of a 3D view. */
export function OverlayItem({ command, label, explanation, isShown }: OverlayItemProps): JSX.Element {
  const key = commands.get(command)?.key;
  return (
    <label class="item" data-tip={explanation}>
      <input type="checkbox" data-item checked={isShown} onChange={() => runCommand(command)} />
      <span class="spacer">{label}</span>
      {key && <kbd>{keyLabel(key)}</kbd>}
    </label>
  );
}
