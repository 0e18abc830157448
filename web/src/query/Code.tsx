import './query.css';
import type { JSX } from 'preact';
import type { QueryProblem, Span } from '../api/types';
import { formatSentence } from '../ui/format';
import { Cure } from '../ui/states';
import { describePosition, piecesOf } from './tokens';

/** A query in colour, with its fault underlined. */
export function Code({ text, fault }: { text: string; fault?: Span }): JSX.Element {
  return (
    <span class="tql mono">
      {piecesOf(text, fault).map((piece, place) => (
        <span key={place} class={`tql-${piece.kind}`}>
          {piece.isFaulty ? <mark>{piece.text}</mark> : piece.text}
        </span>
      ))}
    </span>
  );
}

/** What is wrong with a query, where, and what to do. */
export function Mistake({ text, mistake }: { text: string; mistake: QueryProblem }): JSX.Element {
  const { problem, span } = mistake;
  return (
    <p class="mistake">
      <span class="mark error">{describePosition(text, span.from)}</span> {formatSentence(problem.cause)}{' '}
      {problem.cure && <Cure text={problem.cure} />}
    </p>
  );
}
