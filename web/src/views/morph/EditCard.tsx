import type { JSX, TargetedEvent, TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { inspection } from '../../context';
import { scopeOfSelection } from '../../morph/scope';
import { appendNode, edit, selectedName } from '../../morph/state';
import { Code } from '../../query/Code';
import { ProblemNote } from '../../ui/states';
import { withPull } from './pull';
import type { EditTool } from './settings';

function apply({ id, title, fields, choosesParent }: EditTool, scope: string, form: FormData): void {
  const params = Object.fromEntries(fields.map(({ name }) => [name, Number(form.get(name))]));
  if (!choosesParent) {
    appendNode(title, { op: id, params, where: scope || undefined });
    return;
  }
  let name = '';
  edit(title, (before) => {
    const after = withPull(before, { scope, parent: String(form.get('parent')), amount: params.amount ?? 1 });
    name = after.name;
    return after.recipe;
  });
  selectedName.value = name;
}

interface EditCardProps {
  tool: EditTool;
  parents: readonly string[];
  onClose(): void;
}

/** Asks for an edit's numbers. Its scope follows the selection for as long as it is open. */
export function EditCard({ tool, parents, onClose }: EditCardProps): JSX.Element {
  const form = useRef<HTMLFormElement>(null);
  const opener = useRef(document.activeElement as HTMLElement | null);
  const selected = JSON.stringify([inspection.selection.value, inspection.many.value, inspection.filter.value]);
  const { value, problem } = useAnswer([selected], async () => ({ selected, scope: await scopeOfSelection() }));
  const scope = value?.selected === selected ? value.scope : undefined;

  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLElement>('input, select');
    first?.focus();
    if (first instanceof HTMLInputElement) {
      first.select();
    }
  }, []);

  const close = (): void => {
    opener.current?.focus();
    onClose();
  };
  // The scope of a set is asked of the engine, so a quick Enter can come before it.
  const [submitted, setSubmitted] = useState<FormData>();
  useLayoutEffect(() => {
    if (submitted && scope !== undefined) {
      apply(tool, scope, submitted);
      close();
    } else if (problem) {
      setSubmitted(undefined);
    }
  }, [submitted, scope, problem]);

  const submit = (event: TargetedEvent<HTMLFormElement>): void => {
    event.preventDefault();
    setSubmitted(new FormData(event.currentTarget));
  };
  const takeKey = (event: TargetedKeyboardEvent<HTMLFormElement>): void => {
    if (event.key === 'Escape') {
      event.preventDefault();
      close();
    } else if (event.key === 'Enter' && event.target instanceof HTMLSelectElement) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  };
  return (
    <form class="lineage-edit" aria-label={tool.title} ref={form} onSubmit={submit} onKeyDown={takeKey} data-covers>
      <strong>{tool.title}</strong>
      <p class="muted">{tool.summary}</p>
      <p class="lineage-scope">{scope === '' ? 'In the whole model' : <Code text={scope ?? ''} />}</p>
      {problem && <ProblemNote problem={problem} />}
      {tool.choosesParent && (
        <label>
          Parent
          <select class="field" name="parent">
            {parents.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      {tool.fields.map(({ name, label, start, min, max, step = 'any' }) => (
        <label key={name}>
          {label}
          <input class="field number" type="number" required defaultValue={start} {...{ name, min, max, step }} />
        </label>
      ))}
      <footer>
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="button primary" disabled={problem !== undefined}>
          Add the node
        </button>
      </footer>
    </form>
  );
}
