import type { JSX } from 'preact';
import type { MorphInput } from '../../api/types';
import { runCommand } from '../../commands';
import { Facts } from '../../ui/Facts';
import { Section } from '../../ui/Section';
import { type Input, withInput } from '../recipe';
import { draft, edit } from '../state';

const PINS: Record<MorphInput['pin'], string> = {
  none: 'Not pinned yet. Saving or materialising records its content.',
  unchecked: 'Pinned. Its files are checked when the morph is written.',
  holds: 'Pinned, and its weights are the same as then.',
  changed: 'Its weights have changed since they were pinned.',
};

/** It is absent for an input that the engine has not opened. */
export function openInputOf(name: string): MorphInput | undefined {
  return draft.evaluated.value?.state.inputs.find((input) => input.name === name);
}

export function InputSheet({ name, input }: { name: string; input: Input }): JSX.Element {
  const open = openInputOf(name);
  const facts = [
    { label: 'Model', value: open?.label ?? '' },
    { label: 'Holds', value: open?.detail ?? '' },
    { label: 'Layers', value: open?.layers ? String(open.layers) : '' },
  ];
  const pins = [
    { label: 'Commit', value: input.commit?.slice(0, 12) ?? '' },
    { label: 'Content', value: input.content?.slice(0, 'sha256:'.length + 12) ?? '' },
  ].filter(({ value }) => value !== '');
  const unpin = () => edit('Drop the pin', (before) => withInput(before, name, input.model));
  return (
    <>
      <Section title="Input">
        <Facts facts={facts.filter(({ value }) => value !== '')} />
        <Facts facts={[{ label: 'Reference', value: input.model }]} copyable />
        <div class="sheet-buttons">
          <button type="button" class="button" onClick={() => runCommand('input.swap')}>
            Swap for another model…
          </button>
          <button type="button" class="button" onClick={() => runCommand(`morph.compare.${name}`)}>
            Compare with it
          </button>
        </div>
      </Section>
      <Section title="Pin">
        <p class={open?.pin === 'changed' ? 'warning' : 'muted'}>
          {PINS[open?.pin ?? (pins.length > 0 ? 'unchecked' : 'none')]}
        </p>
        {pins.length > 0 && <Facts facts={pins} />}
        {open?.pin === 'changed' && (
          <div class="sheet-buttons">
            <button type="button" class="button" onClick={unpin}>
              Take it as it is now
            </button>
          </div>
        )}
      </Section>
    </>
  );
}
