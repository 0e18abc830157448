import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import type { Notation, QueryCheck } from '../api/types';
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

/** The mathematics under a text. The last stays while the next is checked, so that typing moves nothing. */
export function Notated({ check }: { check: QueryCheck | undefined }): JSX.Element | null {
  const latest = useRef(check);
  latest.current = check ?? latest.current;
  return latest.current?.notation ? (
    <p class="notated">
      <Formula notation={latest.current.notation} />
    </p>
  ) : null;
}

/** A query as mathematics. Until the engine has answered, and if the query has a mistake, it stands as code. */
export function Typeset({ text }: { text: string }): JSX.Element {
  const check = useCheck(text);
  return check?.notation ? <Formula notation={check.notation} /> : <Code text={text} fault={check?.problem?.span} />;
}
