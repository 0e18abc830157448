import { commands } from '../commands';
import { inspection, type ViewParam } from '../context';
import type { SwitchOption } from '../ui/Switch';
import { activeView } from './activeView';

/** A setting with a few values, which lasts from tensor to tensor. */
export class Choice<T extends string> {
  private readonly param: ViewParam;

  /** Zoom is one that a change would make meaningless. */
  constructor(
    key: string,
    readonly label: string,
    readonly options: readonly [SwitchOption<T>, ...SwitchOption<T>[]],
    private readonly zoom?: ViewParam,
  ) {
    this.param = inspection.viewParam(key, 'model');
  }

  /** Absent until the user has chosen, where the default depends on the data. */
  get chosen(): T | undefined {
    return this.options.find(({ value }) => value === this.param.value)?.value;
  }

  get value(): T {
    return this.chosen ?? this.options[0].value;
  }

  /** Holds on to a value that was only the default. */
  keep(value: T): void {
    this.param.set(value);
  }

  readonly set = (value: T): void => {
    this.zoom?.set(undefined);
    this.param.set(value);
  };
}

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
