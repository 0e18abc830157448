import type { JSX } from 'preact';
import type { Notation } from '../api/types';
import { Code } from './Code';
import { useCheck } from './check';

function Term({ notation: { tag: Tag, text, children } }: { notation: Notation }): JSX.Element {
  if (Tag === 'mspace') {
    return <mspace class="gap" />;
  }
  return <Tag>{text || children.map((child, place) => <Term key={place} notation={child} />)}</Tag>;
}

export function Formula({ notation }: { notation: Notation }): JSX.Element {
  return (
    <math class="typeset">
      <Term notation={notation} />
    </math>
  );
}

/** A query as mathematics. Until the engine has answered, and if the query has a mistake, it stands as code. */
export function Typeset({ text }: { text: string }): JSX.Element {
  const check = useCheck(text);
  return check?.notation ? <Formula notation={check.notation} /> : <Code text={text} fault={check?.problem?.span} />;
}
