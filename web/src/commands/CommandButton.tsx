import type { JSX } from 'preact';
import { IconButton, type IconName } from '../ui/Icon';
import { commands, describeCommand, isEnabled, runCommand } from '.';

/** A button that takes its name, its key and whether it is enabled from a command. */
export function CommandButton({ id, icon }: { id: string; icon: IconName }): JSX.Element | null {
  const command = commands.get(id);
  if (!command) {
    return null;
  }
  return (
    <IconButton
      icon={icon}
      label={command.title}
      tip={describeCommand(id)}
      disabled={!isEnabled(command)}
      onClick={() => runCommand(id)}
    />
  );
}
