import type { JSX } from 'preact';
import { toggleMenu } from '../ui/Menu';
import { commands, isEnabled, runCommand } from '.';
import { keyLabel } from './keys';

/** A line of a menu that closes it and runs a command. */
export function CommandItem({ id, menu }: { id: string; menu: string }): JSX.Element | null {
  const command = commands.get(id);
  if (!command || !isEnabled(command)) {
    return null;
  }
  const choose = (): void => {
    toggleMenu(menu);
    runCommand(id);
  };
  return (
    <button type="button" class="item" data-item onClick={choose}>
      <span class="spacer">{command.title}</span>
      {command.key && <kbd>{keyLabel(command.key)}</kbd>}
    </button>
  );
}
