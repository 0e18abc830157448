// What the toolbar menus of the heatmap and of the 3D views have in common.
import type { ComponentChildren, JSX } from 'preact';
import { commands, runCommand } from '../commands';
import { keyLabel } from '../commands/keys';
import { Icon } from '../ui/Icon';
import { Menu } from '../ui/Menu';

export function ToolMenu(props: { id: string; label: string; children: ComponentChildren }): JSX.Element {
  const face = (
    <>
      {props.label}
      <Icon name="open" />
    </>
  );
  return <Menu {...props} face={face} />;
}

interface OverlayItemProps {
  command: string;
  label: string;
  explanation: string;
  isShown: boolean;
}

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
