import type { JSX } from 'preact';
import { readableRef } from '../api/reference';
import type { Fact } from '../api/types';
import { copyText } from './clipboard';
import { IconButton } from './Icon';

const longestName = 500;

/** A name or a path that wraps at its separators and before its coordinates, rather than inside a word. */
export function Breakable({ text }: { text: string }): JSX.Element {
  const pieces = text.length > longestName ? [text] : text.split(/(?<=[./])(?!\d+$)|(?=\[)/);
  return (
    <>
      {pieces.map((piece, place) => (
        <span key={place} class={pieces.length > 1 ? 'piece' : undefined}>
          {piece}
        </span>
      ))}
    </>
  );
}

/** Labels beside their values. Copyable ones are set as code, each with a button. */
export function Facts({ facts, copyable = false }: { facts: readonly Fact[]; copyable?: boolean }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(({ label, value }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <span class={copyable ? 'mono' : 'number'}>
              {copyable || /^\S*\/\S*$/.test(value) ? <Breakable text={readableRef(value)} /> : value}
            </span>
            {copyable && <CopyButton text={value} what={`the ${label.toLowerCase()}`} />}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function CopyButton({ text, what }: { text: string; what: string }): JSX.Element {
  return <IconButton icon="copy" label={`Copy ${what}`} onClick={() => copyText(text, what)} />;
}

/** The three ways to refer to a node or a value, less those that it lacks. */
export function References({ of }: { of: { name: string; path: string; address: string } }): JSX.Element {
  const facts = [
    { label: 'Name', value: of.name },
    { label: 'Path', value: of.path },
    { label: 'Address', value: of.address },
  ];
  return <Facts facts={facts.filter(({ value }) => value !== '')} copyable />;
}
