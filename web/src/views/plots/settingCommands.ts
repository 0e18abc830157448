import { commands } from '../../commands';
import { activeView } from '../active';
import type { Choice } from './settings';

/** Makes a function that gives each value of a view's setting a command in a group. */
export function settingCommands(group: string, applies = () => true) {
  return <T extends string>(view: string, choice: Choice<T>, titles: Record<T, string>): void => {
    for (const { value } of choice.options) {
      commands.register({
        id: `${view}.${choice.label.toLowerCase().replaceAll(' ', '-')}.${value}`,
        title: titles[value],
        group,
        enabled: () => activeView.value?.id === view && applies(),
        run: () => choice.set(value),
      });
    }
  };
}
