import './alignment.css';
import type { JSX } from 'preact';
import type { Comparison } from '../../api/types';
import { runCommand } from '../../commands';
import { CommandTextButton } from '../../commands/CommandButton';
import { useComparison } from '../../compare/pair';
import { Counts, SideNames } from '../../compare/Summary';
import { isReadOnly } from '../../context/readOnly';
import type { Subject } from '../../context/subject';
import { formatCount, formatPlural } from '../../ui/format';
import { Loading, ProblemState } from '../../ui/states';
import { Differences, Overrides, Proposals } from './lists';
import { MatchTable } from './MatchTable';

function Tools({ comparison }: { comparison: Comparison }): JSX.Element {
  const { counts, comparable, grownVocabulary, mapping } = comparison;
  const total = counts.reduce((sum, { count }) => sum + count, 0);
  return (
    <header class="pair-heading">
      <h2 class="spacer number">
        {formatCount(comparable)} of {formatPlural(total, 'tensor')} can be compared
      </h2>
      {(grownVocabulary || mapping.sharedRows) && (
        <label class="shared-rows" data-tip="Where the vocabulary has grown, compares the rows that both sides have.">
          <input
            type="checkbox"
            checked={mapping.sharedRows}
            disabled={isReadOnly.value}
            onChange={() => runCommand('mapping.rows')}
          />
          Compare the shared rows
        </label>
      )}
      <CommandTextButton command="mapping.match" label="Match…" />
      <CommandTextButton command="mapping.load" label="Load mapping…" />
      <CommandTextButton command="mapping.save" label="Save mapping" />
    </header>
  );
}

function Methods({ methods }: Pick<Comparison, 'methods'>): JSX.Element | null {
  if (methods.length === 0) {
    return null;
  }
  return (
    <ul class="match-methods" aria-label="Matched">
      <li class="faint">Matched</li>
      {methods.map(({ how, count }) => (
        <li key={how}>
          <strong class="number">{formatCount(count)}</strong> {how}
        </li>
      ))}
    </ul>
  );
}

/** Which tensor of B stands against which of A, why, and the user's say in it. */
export function AlignmentView({ model, detail }: Subject): JSX.Element {
  const { value: comparison, problem, retry } = useComparison(model);
  if (!comparison) {
    return problem ? <ProblemState problem={problem} onRetry={retry} /> : <Loading label="Aligning the two models" />;
  }
  return (
    <div class="pair-view alignment">
      <SideNames comparison={comparison} />
      <div>
        {comparison.unrelated && <p class="warning">{comparison.unrelated}</p>}
        <Tools comparison={comparison} />
        <Counts comparison={comparison} />
        <Methods methods={comparison.methods} />
      </div>
      <div class="alignment-lists">
        <Proposals proposals={comparison.proposals} />
        <Overrides overrides={comparison.mapping.overrides} />
        <Differences title="Config differences" differences={comparison.config} />
        <Differences title="Metadata differences" differences={comparison.metadata} />
      </div>
      <MatchTable model={model} group={detail.tensor ? model.root : detail.node} />
    </div>
  );
}
