import type { ComponentChildren, JSX } from 'preact';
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

/** Shows a problem in the flow of a panel. */
export function ProblemNote({ problem }: { problem: Problem }): JSX.Element {
  return (
    <div class="problem" role="alert">
      {problem.subject && <span class="mono muted">{problem.subject}</span>}
      <strong>{formatSentence(problem.cause)}</strong>
      {problem.cure && <span>{formatSentence(problem.cure)}</span>}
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
