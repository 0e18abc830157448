import type { JSX } from 'preact';
import { useAnswer } from '../api/answer';
import { MorphApi } from '../api/morph';
import type { MorphStep } from '../api/types';
import type { Subject } from '../context/subject';
import { formatValue } from '../ui/format';
import { Section } from '../ui/Section';
import { ProblemState } from '../ui/states';
import { selectedName } from './state';

function describe(params: MorphStep['params'] | null): string {
  const wordsFor = (value: number | boolean | string) => (typeof value === 'number' ? formatValue(value, 5) : value);
  return Object.entries(params ?? {})
    .map(([name, value]) => `${name} ${wordsFor(value)}`)
    .join(', ');
}

function Step({ step: { node, op, scope, params, operands } }: { step: MorphStep }): JSX.Element {
  const applies = scope === 'whole' || scope === 'part';
  const select = (): void => {
    selectedName.value = node;
  };
  return (
    <li class={applies ? undefined : 'faint'}>
      <p>
        <button type="button" class="link" data-tip="Select it in the node editor" onClick={select}>
          <strong>{node}</strong>
        </button>{' '}
        <span class="faint">
          {[node !== op && op, scope === 'part' && 'on a part', !applies && scope].filter(Boolean).join(' · ')}
        </span>
      </p>
      {applies && <p class="number">{describe(params)}</p>}
      {applies &&
        operands
          .filter((operand) => describe(operand.params))
          .map((operand, place) => (
            <p key={place} class="number">
              <span class="muted">{operand.from}:</span> {describe(operand.params)}
            </p>
          ))}
    </li>
  );
}

/** What each node does to the selected tensor, with its rules and gradients resolved. */
export function StepsSection({ model, detail }: Subject): JSX.Element | null {
  const tensor = model.morph ? [...detail.ancestors, detail.node].find(({ kind }) => kind === 'tensor') : undefined;
  const { value, problem, retry } = useAnswer(
    [model.id, tensor?.address],
    tensor && ((signal) => new MorphApi(model.id).steps(tensor.address, signal)),
  );
  if (!tensor || !(value || problem)) {
    return null;
  }
  return (
    <Section title="Steps">
      {problem && <ProblemState problem={problem} onRetry={retry} />}
      {value?.length === 0 && <p class="muted">No node works on this tensor.</p>}
      <ol class="steps">
        {value?.map((step, place) => (
          <Step key={place} step={step} />
        ))}
      </ol>
    </Section>
  );
}
