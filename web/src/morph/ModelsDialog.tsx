import { signal, useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { problemOf } from '../api/client';
import type { Problem } from '../api/types';
import { useShelves } from '../compare/candidates';
import { ModelField, Shelves } from '../compare/Shelves';
import { inspection } from '../context';
import { Dialog } from '../ui/Dialog';
import { stepFocus } from '../ui/stepping';
import { Curable } from './Curable';
import type { Remedy } from './cures';
import type { Recipe } from './recipe';
import type { Role } from './templates';

/** Why the models will not do, and the recipe that remedies would apply to. */
export interface Objection {
  problem: Problem;
  recipe?: Recipe;
}

/** Asks for a model in each of some roles. */
interface ModelsRequest {
  title: string;
  about: string;
  action: string;
  roles: Role[];
  takesMore?: boolean;
  /** The first roles are filled with these. */
  given: string[];
  /** The models beside this one are offered. */
  near: string;
  submit: (refs: string[], remedies: Remedy[], signal: AbortSignal) => Promise<Objection | undefined>;
}

const current = signal<ModelsRequest | undefined>(undefined);

export function askForModels(request: ModelsRequest): void {
  current.value = request;
}

function close(): void {
  current.value = undefined;
}

const hint = 'A path, org/model[@revision], a URL or git:PATH@REV';

function Form({ request }: { request: ModelsRequest }): JSX.Element {
  const { title, about, action, roles, takesMore, given, near } = request;
  const refs = useSignal(roles.map((_, place) => given[place] ?? ''));
  /** The field that the list fills. */
  const wanted = useSignal(Math.min(given.length, roles.length - 1));
  const outcome = useSignal<Partial<Objection> & { isOpening?: boolean }>({});
  const taken = useRef<Remedy[]>([]);
  const form = useRef<HTMLFormElement>(null);
  const opening = useRef(new AbortController());
  const model = inspection.model.value;
  const shelves = useShelves(model?.morph ? undefined : model, near).map((shelf) => {
    const choices = shelf.choices.filter(({ ref }) => ref !== model?.ref || !model.morph);
    return { ...shelf, title: shelf.isOlder ? 'Its base' : shelf.title, choices };
  });

  const roleAt = (place: number) => roles[place] ?? { ...roles.at(-1), optional: 'One more, if you like' };
  const firstLacking = () => refs.value.findIndex((ref, place) => !ref.trim() && !roleAt(place).optional);
  const focus = (place: number) => form.current?.querySelector<HTMLElement>(`[name="${place}"]`)?.focus();
  // Opening the dialog focuses its first field, which must not count as the user's choice.
  const wantedAtFirst = wanted.peek();
  useLayoutEffect(() => focus(wantedAtFirst), [refs.value.length]);
  useLayoutEffect(() => () => opening.current.abort(), []);

  // The dialog stays until the models are open, so that a mistake can be mended where it was made.
  const submit = async (): Promise<void> => {
    if (firstLacking() >= 0) {
      focus(firstLacking());
      return;
    }
    opening.current.abort();
    opening.current = new AbortController();
    const { signal } = opening.current;
    const named = refs.value.map((ref) => ref.trim()).filter(Boolean);
    outcome.value = { isOpening: true };
    const objection = await request
      .submit(named, taken.current, signal)
      .catch((error) => ({ problem: problemOf(error) }));
    if (objection && !signal.aborted) {
      outcome.value = objection;
    } else if (!signal.aborted) {
      close();
    }
  };
  const fill = (all: string[]): void => {
    refs.value = all;
    taken.current = [];
    outcome.value = {};
  };
  const choose = (ref: string, { isOlder }: { isOlder?: boolean }): void => {
    const [first = '', second, ...rest] = refs.value;
    fill(isOlder && second === '' ? [ref, first, ...rest] : refs.value.with(wanted.value, ref));
    if (firstLacking() >= 0 || !takesMore) {
      void submit();
    } else {
      form.current?.querySelector<HTMLElement>('[type=submit]')?.focus();
    }
  };
  const addField = (): void => {
    wanted.value = refs.value.length;
    fill([...refs.value, '']);
  };
  const takeDemos = (): void => {
    fill(roles.map(({ demo }) => demo));
    void submit();
  };
  const takeRemedy = (remedy: Remedy): void => {
    taken.current.push(remedy);
    void submit();
  };

  const { problem, recipe, isOpening } = outcome.value;
  const typed = refs.value[wanted.value] ?? '';
  const isChosen = typed === near || shelves.some(({ choices }) => choices.some(({ ref }) => ref === typed));
  return (
    <Dialog label={title} class="compare-with morph-models" onClose={close}>
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
        onKeyDown={(event) => event.key.startsWith('Arrow') && stepFocus(event)}
      >
        <h2>{title}</h2>
        <p class="muted">{about}</p>
        <div class="compare-fields">
          {refs.value.map((ref, place) => (
            // biome-ignore lint/a11y/noLabelWithoutControl: ModelField is an input.
            <label key={place} class={place === wanted.value ? 'wanted' : undefined}>
              <span class="muted">{place < roles.length ? roles[place]?.label : 'Another'}</span>
              <ModelField
                name={String(place)}
                hint={roleAt(place).optional ?? hint}
                value={ref}
                onInput={(text) => fill(refs.value.with(place, text))}
                onFocus={() => {
                  wanted.value = place;
                }}
              />
            </label>
          ))}
        </div>
        {problem && <Curable problem={problem} recipe={recipe} onRemedy={takeRemedy} />}
        <div class="compare-choices" data-tips-beside>
          <Shelves shelves={shelves} typed={isChosen ? '' : typed} onChoose={choose} />
        </div>
        <footer>
          {takesMore && (
            <button type="button" class="button" onClick={addField}>
              Add a model
            </button>
          )}
          {roles.every(({ demo }) => demo) && (
            <button type="button" class="button" onClick={takeDemos}>
              Try it on the demos
            </button>
          )}
          {isOpening && <span class="spinner" />}
          <span class="spacer faint" role="status">
            {isOpening && 'Reading the headers'}
          </span>
          <button type="button" class="button" onClick={close}>
            Cancel
          </button>
          <button type="submit" class="button primary">
            {action}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function ModelsDialog(): JSX.Element | null {
  return current.value ? <Form key={current.value.title} request={current.value} /> : null;
}
