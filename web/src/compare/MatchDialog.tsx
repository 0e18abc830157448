import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useAnswer } from '../api/answer';
import { api, problemOf } from '../api/client';
import type { Node, Override, Problem } from '../api/types';
import { inspection } from '../context';
import { Dialog } from '../ui/Dialog';
import { describeContents } from '../ui/health';
import { ProblemNote } from '../ui/states';
import { addOverrides } from './mapping';
import type { Side } from './pair';

const MOST_SUGGESTED = 500;

const draft = signal<Override | undefined>(undefined);

/** Starts from a tensor's present match, or for a group from nothing. */
export function askForMatch(node: Node | undefined): void {
  const { a, b } = node?.match ?? {};
  draft.value = { a: a?.names[0] ?? '', b: b?.names[0] ?? '', transpose: false };
}

function close(): void {
  draft.value = undefined;
}

/** The tensors that only one side has are the likely partners. */
function Unmatched({ side }: { side: Side }): JSX.Element {
  const model = inspection.model.value;
  const query = { sort: '', descending: false, offset: 0, limit: MOST_SUGGESTED };
  const routes = api.model(model?.id ?? '', `diff.status == "only_in_${side}"`);
  const { value } = useAnswer([model?.id], (signal) => routes.table(model?.root.address ?? '', query, signal));
  return (
    <datalist id={`unmatched-${side}`}>
      {value?.rows.map(({ node }) => (
        <option key={node.address} value={node.match?.[side]?.names[0]}>
          {describeContents(node)}
        </option>
      ))}
    </datalist>
  );
}

function Form({ first }: { first: Override }): JSX.Element {
  const override = useSignal(first);
  const outcome = useSignal<{ problem?: Problem; isWaiting?: boolean }>({});
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>(`[name=${first.a ? 'b' : 'a'}]`)?.focus(), []);

  const { a, b, transpose } = override.value;
  const send = async (sent: Override): Promise<void> => {
    outcome.value = { isWaiting: true };
    try {
      await addOverrides([sent]);
      close();
    } catch (error) {
      outcome.value = { problem: problemOf(error) };
    }
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    void send(override.peek());
  };
  const change = (fields: Partial<Override>): void => {
    override.value = { ...override.peek(), ...fields };
    outcome.value = {};
  };
  const field = (side: Side) => (
    <label>
      <span class="muted">In {side.toUpperCase()}</span>
      <input
        class="field mono"
        name={side}
        list={`unmatched-${side}`}
        placeholder="A stored name, or a pattern such as encoder.*"
        spellcheck={false}
        autocomplete="off"
        value={override.value[side]}
        onInput={(event) => change({ [side]: event.currentTarget.value })}
      />
      <Unmatched side={side} />
    </label>
  );
  const { problem, isWaiting } = outcome.value;
  return (
    <Dialog label="Match tensors" class="compare-with" onClose={close}>
      <form ref={form} onSubmit={submit}>
        <h2>Match tensors yourself</h2>
        <div class="compare-fields">
          {field('a')}
          {field('b')}
        </div>
        <label class="compare-check">
          <input type="checkbox" checked={transpose} onChange={() => change({ transpose: !transpose })} />B stores it
          transposed
        </label>
        {problem && <ProblemNote problem={problem} />}
        <footer>
          <button
            type="button"
            class="button"
            data-tip="Compares A’s tensor with nothing."
            disabled={isWaiting || !a}
            onClick={() => send({ a, b: '', transpose: false })}
          >
            Leave unmatched
          </button>
          <span class="spacer" />
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={isWaiting || !a || !b}>
            Match
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function MatchDialog(): JSX.Element | null {
  return draft.value ? <Form first={draft.value} /> : null;
}
