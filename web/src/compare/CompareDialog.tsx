import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { api, problemOf } from '../api/client';
import type { Problem } from '../api/types';
import { inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { RevisionChoices } from '../history/RevisionChoices';
import { Dialog } from '../ui/Dialog';
import { IconButton } from '../ui/Icon';
import { ProblemNote } from '../ui/states';
import { stepFocus } from '../ui/stepping';
import { type Shelf, useShelves } from './candidates';
import { pairRef, type Side, selectedNode, sides } from './pair';
import { ModelField, Shelves } from './Shelves';

const isOpen = signal(false);

export function askWhatToCompare(): void {
  isOpen.value = true;
}

function close(): void {
  isOpen.value = false;
}

const FIELDS = {
  a: { label: 'A, before', hint: 'The model to start from' },
  b: { label: 'B, after', hint: 'A path, org/model[@revision], a URL or git:PATH@REV' },
};

function Form(): JSX.Element {
  const model = inspection.model.value;
  const own = sides.value?.a.ref ?? model?.ref ?? '';
  const refs = useSignal({ a: own, b: '' });
  /** The side that the list fills. */
  const wanted = useSignal<Side>(own ? 'b' : 'a');
  const outcome = useSignal<{ problem?: Problem; isOpening?: boolean }>({});
  const form = useRef<HTMLFormElement>(null);
  const opening = useRef(new AbortController());
  const shelves = useShelves(model, own);
  const focusWanted = () => form.current?.querySelector<HTMLElement>(`[name=${wanted.peek()}]`)?.focus();
  useLayoutEffect(() => {
    focusWanted();
    return () => opening.current.abort();
  }, []);

  // The pair is opened while the dialog stays, so that a mistake can be mended where it was made.
  const compare = async (a: string, b: string): Promise<void> => {
    refs.value = { a, b };
    if (!a.trim() || !b.trim()) {
      wanted.value = a.trim() ? 'b' : 'a';
      focusWanted();
      return;
    }
    opening.current.abort();
    opening.current = new AbortController();
    const { signal } = opening.current;
    outcome.value = { isOpening: true };
    try {
      const pair = await api.open(pairRef(a.trim(), b.trim()), signal);
      const node = selectedNode()?.address ?? '';
      close();
      await inspection.openAt(pair.ref, node, node === model?.root.address ? {} : undefined);
    } catch (error) {
      if (!signal.aborted) {
        outcome.value = { problem: problemOf(error) };
      }
    }
  };
  const choose = (ref: string, { isOlder }: Shelf): void => {
    const filled: Record<Side, string> = { ...refs.peek(), [wanted.peek()]: ref };
    const { a, b } = isOlder ? { a: ref, b: own } : filled;
    void compare(a, b);
  };
  const swap = (): void => {
    refs.value = { a: refs.peek().b, b: refs.peek().a };
    wanted.value = wanted.peek() === 'a' ? 'b' : 'a';
    focusWanted();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    void compare(refs.peek().a, refs.peek().b);
  };
  const field = (side: Side) => (
    // biome-ignore lint/a11y/noLabelWithoutControl: ModelField is an input.
    <label>
      <span class="muted">{FIELDS[side].label}</span>
      <ModelField
        name={side}
        hint={isReadOnly.value ? 'One of the served models' : FIELDS[side].hint}
        value={refs.value[side]}
        onInput={(ref) => {
          refs.value = { ...refs.peek(), [side]: ref };
          wanted.value = side;
          outcome.value = {};
        }}
      />
    </label>
  );
  const { problem, isOpening } = outcome.value;
  const typed = refs.value[wanted.value];
  return (
    <Dialog label="Compare with" class="compare-with" onClose={close}>
      <form ref={form} onSubmit={submit} onKeyDown={(event) => event.key.startsWith('Arrow') && stepFocus(event)}>
        <h2>Compare two models</h2>
        <div class="compare-fields">
          {field('a')}
          {field('b')}
          <IconButton icon="swap" label="Swap A and B" onClick={swap} />
        </div>
        {problem && <ProblemNote problem={problem} />}
        <div class="compare-choices" data-tips-beside>
          {model && !model.sides && typed === '' && !isReadOnly.value && (
            <RevisionChoices model={model} onChoose={compare} />
          )}
          <Shelves shelves={shelves} typed={typed} onChoose={choose} />
        </div>
        <footer>
          {isOpening && <span class="spinner" />}
          <span class="spacer faint" role="status">
            {isOpening
              ? 'Reading both headers'
              : 'Any two formats. The change is B − A, and nothing is downloaded unasked.'}
          </span>
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={!refs.value.a.trim() || !refs.value.b.trim()}>
            Compare
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function CompareDialog(): JSX.Element | null {
  return isOpen.value ? <Form /> : null;
}
