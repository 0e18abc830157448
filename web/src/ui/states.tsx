import type { ComponentChildren, JSX } from 'preact';
import { readableRef } from '../api/reference';
import type { Problem } from '../api/types';
import { formatSentence } from './format';

/** Fills a panel that has nothing to show, and says why. */
export function Empty(props: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="state">
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

/** Fills a panel that waits for its first answer. */
export function Loading(props: { label: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="state loading" role="status">
      <span class="spinner" />
      <p>{props.label}</p>
      {props.children}
    </div>
  );
}

/** A cure as a sentence. The engine puts what is to be typed between backticks. */
export function Cure({ text }: { text: string }): JSX.Element {
  const pieces = formatSentence(text).split(/`([^`]+)`/);
  return (
    <span>
      {pieces.map((piece, place) =>
        place % 2 === 1 ? (
          <code key={place} class="mono">
            {piece}
          </code>
        ) : (
          piece
        ),
      )}
    </span>
  );
}

/** Shows a problem in the flow of a panel. A neutral one is only news, and raises no alarm. */
export function ProblemNote({ problem, isNeutral }: { problem: Problem; isNeutral?: boolean }): JSX.Element {
  return (
    <div class={isNeutral ? 'problem neutral' : 'problem'} role={isNeutral ? 'status' : 'alert'}>
      {problem.subject && <span class="mono muted">{readableRef(problem.subject)}</span>}
      <strong>{formatSentence(problem.cause)}</strong>
      {problem.cure && <Cure text={problem.cure} />}
    </div>
  );
}

/** Fills a panel with the problem that keeps it from showing anything. */
export function ProblemState(props: { problem: Problem; onRetry?: () => void }): JSX.Element {
  return (
    <div class="state">
      <ProblemNote problem={props.problem} />
      {props.onRetry && (
        <button type="button" class="button" onClick={props.onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
