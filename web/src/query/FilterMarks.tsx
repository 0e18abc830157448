import './commands';
import type { JSX } from 'preact';
import type { Detail, FilterState } from '../api/types';
import { describeCommand, runCommand } from '../commands';
import { CommandButton } from '../commands/CommandButton';
import { inspection } from '../context';
import { describeMatches, filterState } from '../context/filter';
import { expressionOf } from '../context/spot';
import { formatCount, formatSentence } from '../ui/format';
import { Code } from './Code';

export function Undecided({ state: { undecided } }: { state: FilterState }): JSX.Element | null {
  const tip = 'These tensors are left out until they are indexed. A filter downloads nothing.';
  return undecided === 0 ? null : (
    <span class="mark warning" data-tip={tip}>
      {formatCount(undecided)} undecided
    </span>
  );
}

function Verdict({ state }: { state: FilterState }): JSX.Element {
  if (state.problem) {
    return (
      <span class="mark error" data-tip={formatSentence(state.problem.problem.cause)}>
        not applied
      </span>
    );
  }
  return (
    <>
      <span class="filter-count number">{describeMatches(state)}</span>
      <Undecided state={state} />
    </>
  );
}

/** The filter, for as long as there is one. A click edits it. */
export function FilterChip(): JSX.Element | null {
  const text = inspection.filter.value;
  const state = filterState.value;
  return text === undefined ? null : (
    <section class="filter-chip" aria-label="Filter">
      <button
        type="button"
        data-tip-title={describeCommand('filter.edit')}
        data-tip={text}
        onClick={() => runCommand('filter.edit')}
      >
        <strong>Filter</strong>
        <span class="clipped spacer">
          <Code text={text} fault={state?.problem?.span} />
        </span>
        {state && <Verdict state={state} />}
      </button>
      <CommandButton id="filter.clear" icon="close" />
    </section>
  );
}

/** Says over any view that the filter leaves out what is selected. The selection itself stays. */
export function OutsideFilter({ detail: { node, tensor } }: { detail: Detail }): JSX.Element | null {
  const state = filterState.value;
  if (!state || state.problem || state.holds || expressionOf(node.address) !== undefined) {
    return null;
  }
  return (
    <div class="filter-strip" role="status">
      <span class="spacer">
        {tensor ? 'This tensor lies outside the filter.' : 'No tensor here passes the filter.'}
      </span>
      {state.matches > 0 && (
        <button type="button" class="button" onClick={() => runCommand('filter.next')}>
          Next match <kbd>F3</kbd>
        </button>
      )}
    </div>
  );
}
