// What the views have in common where the values are the change between two models.
import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import type { Match, Problem } from '../api/types';
import { inspection } from '../context';
import { formatSentence, formatShape } from '../ui/format';
import { Empty } from '../ui/states';

/** The names of A and B, or none for a single model. */
export const sideNames = computed(() => (inspection.model.value?.sides ?? []).map(({ label }) => label));

/** Whether the selection's values are a change. In a comparison, those of a group are, and those of a side are not. */
export const showsChange = computed(() => {
  const tensor = inspection.detail.value?.tensor;
  return tensor ? tensor.change !== undefined : sideNames.value.length > 0;
});

/** Stands beside a view that would otherwise pass for one of weights. */
export function ChangeMark(): JSX.Element {
  const tip = `This view is of the change, Δ = B − A, from ${sideNames.value.join(' to ')}. The Outliner has each side's values under its tensor.`;
  return (
    <span class="mark" data-tip={tip}>
      Δ
    </span>
  );
}

export function Unchanged(): JSX.Element {
  return (
    <Empty title="Nothing changed">
      <p>Every value here is equal in A and B.</p>
    </Empty>
  );
}

/** Says why a tensor has no Δ, and leads to the values that it does have. */
export function Incomparable({ match, problem }: { match: Match; problem: Problem }): JSX.Element {
  const sides = [['A', match.a] as const, ['B', match.b] as const];
  return (
    <Empty title={formatSentence(match.statusLabel).slice(0, -1)}>
      <p>{formatSentence(problem.cause)}</p>
      <div class="offers">
        {sides.map(
          ([letter, side]) =>
            side?.reference && (
              <button key={letter} type="button" class="button" onClick={() => void inspection.select(side.reference)}>
                Show {letter}: {side.dtype} {formatShape(side.shape)}
              </button>
            ),
        )}
      </div>
    </Empty>
  );
}
