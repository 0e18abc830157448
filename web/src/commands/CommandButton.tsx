import type { JSX } from 'preact';
import { isWithheld } from '../context/readOnly';
import { IconButton, type IconName } from '../ui/Icon';
import { commands, describeCommand, isEnabled, runCommand } from '.';

interface CommandButtonProps {
  id: string;
  icon: IconName;
  /** A second line of its tip. */
  detail?: string;
}

/** A button that takes its name, its key and whether it is enabled from a command. */
export function CommandButton({ id, icon, detail }: CommandButtonProps): JSX.Element | null {
  const command = commands.get(id);
  if (!command || isWithheld(id)) {
    return null;
  }
  return (
    <IconButton
      icon={icon}
      label={command.title}
      tip={[describeCommand(id), detail].filter(Boolean).join('\n')}
      disabled={!isEnabled(command)}
      onClick={() => runCommand(id)}
    />
  );
}
