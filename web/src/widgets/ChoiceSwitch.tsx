import type { JSX } from 'preact';
import type { Choice } from '../shell/choice';
import { Switch } from '../ui/Switch';

export function ChoiceSwitch<T extends string>({ choice, value }: { choice: Choice<T>; value?: T }): JSX.Element {
  return <Switch label={choice.label} options={choice.options} value={value ?? choice.value} onChange={choice.set} />;
}
