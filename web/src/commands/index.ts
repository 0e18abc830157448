import { isWithheld } from '../context/readOnly';
import { leaveForPane, textFields } from '../ui/focus';
import { Registry } from '../ui/registry';
import { isAdjusting, isTyping, keyLabel, keyName } from './keys';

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
  /** Its keys work while a dialog or a menu is open, as no others do. */
  inDialogs?: boolean;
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

function isKeptBy(target: Element, name: string): boolean {
  if (target.matches(textFields)) {
    return isTyping(name) || /^Ctrl\+(Shift\+)?Z$/.test(name);
  }
  return target.matches('select') ? isTyping(name) : target.matches('input') && isAdjusting(name);
}

/** Runs the enabled command of a key, the latest registered first. A widget keeps a key by preventing its default. */
export function dispatchKey(event: KeyboardEvent): void {
  const name = keyName(event);
  const target = event.target instanceof Element ? event.target : undefined;
  const covered = document.querySelector(':modal, [popover="auto"]:popover-open');
  if (event.defaultPrevented) {
    return;
  }
  if (target && isKeptBy(target, name)) {
    if (name === 'Escape' && !covered) {
      leaveForPane(target);
    }
    return;
  }
  const bound = commands.all.value.filter(
    ({ key, otherKey, inDialogs }) => [key, otherKey].includes(name) && (inDialogs || !covered),
  );
  const command =
    bound.findLast(({ within }) => within && target?.closest(within)) ??
    bound.findLast((each) => !each.within && isEnabled(each));
  if (command) {
    event.preventDefault();
    runCommand(command.id);
  }
}
