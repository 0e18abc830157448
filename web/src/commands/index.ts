import { isWithheld } from '../context/readOnly';
import { Registry } from '../ui/registry';
import { isTyping, keyLabel, keyName } from './keys';

/** An action that buttons, menus and keys all run by its id. */
export interface Command {
  id: string;
  title: string;
  /** The heading that it stands under in the list of keys. */
  group: string;
  /** The default key, as keyName writes it. */
  key?: string;
  otherKey?: string;
  /** A selector. The keys then work only while the focus is in such an element, where they outrank all others. */
  within?: string;
  /** Absent means always. */
  enabled?: () => boolean;
  run: () => void;
}

export const commands = new Registry<Command>();

export function isEnabled(command: Command): boolean {
  return !isWithheld(command.id) && (command.enabled?.() ?? true);
}

/** A command's title with its key, for a tooltip. */
export function describeCommand(id: string): string {
  const { title = '', key } = commands.get(id) ?? {};
  return key ? `${title} (${keyLabel(key)})` : title;
}

export function runCommand(id: string): void {
  const command = commands.get(id);
  if (command && isEnabled(command)) {
    command.run();
  }
}

const textFields = 'textarea, input:not([type=range], [type=checkbox])';

/** Runs the enabled command of a key, the latest registered first. A widget keeps a key by preventing its default. */
export function dispatchKey(event: KeyboardEvent): void {
  const name = keyName(event);
  const target = event.target instanceof Element ? event.target : undefined;
  const inField = target?.matches('input, textarea, select');
  const undoesTyping = /^Ctrl\+(Shift\+)?Z$/.test(name) && target?.matches(textFields);
  const covered = document.querySelector(':modal, [popover="auto"]:popover-open');
  if (event.defaultPrevented || (inField && isTyping(name)) || undoesTyping || covered) {
    return;
  }
  const bound = commands.all.value.filter((each) => [each.key, each.otherKey].includes(name));
  const command =
    bound.findLast(({ within }) => within && target?.closest(within)) ??
    bound.findLast((each) => !each.within && isEnabled(each));
  if (command) {
    event.preventDefault();
    runCommand(command.id);
  }
}
