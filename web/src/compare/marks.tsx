import type { JSX } from 'preact';
import type { Match, Node, Verdict } from '../api/types';

export function VerdictMark({
  verdict: { id, label, evidence, provisional, rank },
}: {
  verdict: Verdict;
}): JSX.Element {
  const tone = { corrupted: 'error', unrelated: 'warning', unchanged: 'faint' }[id] ?? '';
  return (
    <span class={`mark verdict ${tone}`} data-tip-title={provisional ? `So far: ${label}` : label} data-tip={evidence}>
      {rank ? `rank ${rank}` : label}
      {provisional && '?'}
    </span>
  );
}

export function StatusMark({ match: { statusLabel, comparable, how } }: { match: Match }): JSX.Element {
  return (
    <span class={comparable ? 'mark muted' : 'mark warning'} data-tip={how || undefined}>
      {statusLabel}
    </span>
  );
}

/** For a row of the tree: why a tensor is not compared, or else its verdict. */
export function ChangeMark({ node: { match, change, health, kind } }: { node: Node }): JSX.Element | null {
  if (change?.outcome) {
    return <span class={health.incomparable ? 'mark warning' : 'mark faint'}>{change.outcome}</span>;
  }
  if (!match) {
    const tip = 'Tensors that only one side has, whose shapes differ, or whose values were not captured.';
    return health.incomparable && kind !== 'plane' ? (
      <span class="mark warning" data-tip={tip}>
        {health.incomparable} not compared
      </span>
    ) : null;
  }
  if (!match.comparable) {
    return <StatusMark match={match} />;
  }
  // HealthMarks already tells of a corrupted one.
  return match.verdict && match.verdict.id !== 'corrupted' ? <VerdictMark verdict={match.verdict} /> : null;
}
