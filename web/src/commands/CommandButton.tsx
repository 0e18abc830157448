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

/** A button that runs a command under a label of its own. */
export function CommandTextButton(props: { command: string; label: string; primary?: boolean }): JSX.Element | null {
  return isWithheld(props.command) ? null : (
    <button
      type="button"
      class={props.primary ? 'button primary' : 'button'}
      data-tip={describeCommand(props.command)}
      onClick={() => runCommand(props.command)}
    >
      {props.label}
    </button>
  );
}
