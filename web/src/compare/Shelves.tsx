import type { JSX } from 'preact';
import { isDraftRef, readableRef } from '../api/reference';
import type { Choice } from '../api/types';
import { engine } from '../context';
import { Icon } from '../ui/Icon';
import type { Shelf } from './candidates';

interface ShelvesProps {
  shelves: Shelf[];
  typed: string;
  onChoose: (ref: string, shelf: Shelf) => void;
}

/** The models to pick from, as far as they fit what is typed. */
export function Shelves({ shelves, typed, onChoose }: ShelvesProps): JSX.Element {
  const sought = typed.trim().toLowerCase();
  const fits = ({ ref, label }: Choice) => `${label} ${readableRef(ref)}`.toLowerCase().includes(sought);
  const shown = shelves.filter(({ choices }) => choices.some(fits));
  return (
    <>
      {shown.map((shelf) => (
        <section key={shelf.title} aria-label={shelf.title}>
          <h3 class="heading">{shelf.title}</h3>
          {shelf.choices.filter(fits).map(({ ref, label, detail }) => (
            <button type="button" key={ref} class="item" data-item data-tip={ref} onClick={() => onChoose(ref, shelf)}>
              <Icon name="model" />
              <span class="clipped spacer">{label}</span>
              <span class="clipped faint">{detail}</span>
            </button>
          ))}
        </section>
      ))}
    </>
  );
}

interface ModelFieldProps {
  name: string;
  hint: string;
  value: string;
  onInput: (ref: string) => void;
  onFocus?: () => void;
}

/** A field for a reference. An unsaved morph stands in it by its label, until something else is typed. */
export function ModelField({ name, hint, value, onInput, onFocus }: ModelFieldProps): JSX.Element {
  const isDraft = isDraftRef(value);
  const label = engine.status.value?.models.find(({ ref }) => ref === value)?.label;
  return (
    <input
      class={isDraft ? 'field holds-draft' : 'field mono'}
      name={name}
      placeholder={isDraft ? [label, readableRef(value)].filter(Boolean).join(', ') : hint}
      spellcheck={false}
      autocomplete="off"
      value={isDraft ? '' : value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onFocus={onFocus}
    />
  );
}
