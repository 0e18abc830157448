import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { Fragment } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { MorphOperation } from '../../api/types';
import { OptionRow } from '../../query/OptionRow';
import { Dialog } from '../../ui/Dialog';
import { Loading } from '../../ui/states';
import { stepIndex } from '../../ui/stepping';
import { operations } from '../operations';

interface Request {
  title: string;
  onChoose: (operation: MorphOperation) => void;
}

const current = signal<Request | undefined>(undefined);

export function askForOperation(request: Request): void {
  current.value = request;
}

function close(): void {
  current.value = undefined;
}

/** Those that have every word: first by their very name, then in their name, and then in what is said of them. */
function operationsFitting(all: readonly MorphOperation[], typed: string): MorphOperation[] {
  const sought = typed.trim().toLowerCase();
  const holdsAll = (text: string) => sought.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const rankOf = ({ id, title, group, summary }: MorphOperation) => {
    const names = [id, title.toLowerCase()];
    const tests = [names.includes(sought), names.some((name) => name.startsWith(sought)), holdsAll(names.join(' '))];
    return [...tests, holdsAll(`${id} ${title} ${group} ${summary}`)].indexOf(true);
  };
  return all.filter((operation) => rankOf(operation) >= 0).sort((a, b) => rankOf(a) - rankOf(b));
}

function Search({ request }: { request: Request }): JSX.Element {
  const listId = useId();
  const [typed, setTyped] = useState('');
  const [active, setActive] = useState(0);
  const found = operationsFitting(operations.value ?? [], typed);
  const choose = (operation: MorphOperation | undefined): void => {
    if (operation) {
      close();
      request.onChoose(operation);
    }
  };
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const next = /^(Arrow|Page)/.test(event.key) ? stepIndex(event.key, active, found.length) : undefined;
    if (next !== undefined) {
      event.preventDefault();
      setActive(next);
    } else if (event.key === 'Enter') {
      event.preventDefault();
      // Keys can come faster than renders.
      choose(operationsFitting(operations.value ?? [], event.currentTarget.value)[active]);
    }
  };
  return (
    <Dialog label={request.title} class="operation-search" onClose={close}>
      <input
        class="field"
        role="combobox"
        aria-label={request.title}
        aria-expanded
        aria-controls={listId}
        aria-activedescendant={`${listId}-${active}`}
        placeholder={request.title}
        spellcheck={false}
        autocomplete="off"
        value={typed}
        onInput={(event) => {
          setTyped(event.currentTarget.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id={listId} role="listbox" aria-label="Operations" tabIndex={-1}>
        {found.map((operation, index) => (
          <Fragment key={operation.id}>
            {typed === '' && operation.group !== found[index - 1]?.group && <h3 class="heading">{operation.group}</h3>}
            <OptionRow id={`${listId}-${index}`} isActive={index === active} onClick={() => choose(operation)}>
              <span class="clipped spacer">{operation.title}</span>
              <span class="mono faint">{operation.id}</span>
            </OptionRow>
          </Fragment>
        ))}
        {!operations.value && <Loading label="Listing the operations" />}
        {operations.value && found.length === 0 && <p class="item muted">No operation has these words.</p>}
      </div>
      <p class="muted">{found[active]?.summary}</p>
    </Dialog>
  );
}

export function OperationDialog(): JSX.Element | null {
  return current.value ? <Search request={current.value} /> : null;
}
