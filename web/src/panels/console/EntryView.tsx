import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { inspection } from '../../context';
import { isReadOnly } from '../../context/readOnly';
import { saveQuery } from '../../project';
import { Code, Mistake } from '../../query/Code';
import { useCheck } from '../../query/check';
import { Formula } from '../../query/Typeset';
import { showView } from '../../shell/activeView';
import { formatCount, formatPlural } from '../../ui/format';
import { Icon, IconButton } from '../../ui/Icon';
import { Cure, ProblemNote } from '../../ui/states';
import { isProduct, matMulView } from '../../views/matmul';
import { type Entry, type Page, pageLength } from './entry';
import { ResultTable } from './ResultTable';

function CommandTextButton({ label, tip, onClick }: { label: string; tip: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" data-tip={tip} onClick={onClick}>
      {label}
    </button>
  );
}

async function showProduct(reference: string): Promise<void> {
  await inspection.select(reference);
  showView(matMulView.id);
}

function Pager({ entry, page: { request, rows, total } }: { entry: Entry; page: Page }): JSX.Element {
  const { offset } = request;
  const turn = (step: number) => () => entry.run({ offset: offset + step * pageLength });
  return (
    <span class="pager">
      {formatCount(offset + 1)}–{formatCount(offset + rows.length)} of {formatCount(total)}
      <IconButton icon="previous" label="Previous rows" disabled={offset === 0} onClick={turn(-1)} />
      <IconButton icon="next" label="Next rows" disabled={offset + rows.length >= total} onClick={turn(1)} />
    </span>
  );
}

/** What became of a query, in a word or two. */
function Outcome({ entry }: { entry: Entry }): JSX.Element | null {
  const { table } = entry;
  if (entry.failure.value || entry.page.value?.problem) {
    return <span class="mark error">error</span>;
  }
  if (!table) {
    return entry.state.value === 'cancelled' ? <span class="mark faint">cancelled</span> : null;
  }
  if (table.total > pageLength && entry.isOpen.value) {
    return <Pager entry={entry} page={table} />;
  }
  return <span>{table.tensor ? 'a tensor' : formatPlural(table.total, 'row')}</span>;
}

function Actions({ entry, isFilter }: { entry: Entry; isFilter: boolean }): JSX.Element {
  const { text, table } = entry;
  return (
    <span class="switch">
      {table?.tensor && (
        <CommandTextButton label="View" tip="Open in the view" onClick={() => inspection.select(table.tensor)} />
      )}
      {table && isProduct(table.tensor) && (
        <CommandTextButton
          label="MatMul"
          tip="Show the factors and the result in 3D"
          onClick={() => showProduct(table.tensor)}
        />
      )}
      {isFilter && (
        <CommandTextButton
          label="Filter"
          tip="Narrow the Outliner and the views to these tensors"
          onClick={() => inspection.filter.set(text)}
        />
      )}
      {table && table.total > 0 && (
        <CommandTextButton label="CSV" tip="Copy all the rows as CSV" onClick={() => entry.copy()} />
      )}
      {!isReadOnly.value && (
        <CommandTextButton label="Save" tip="Keep the query in the project" onClick={() => saveQuery(text)} />
      )}
    </span>
  );
}

function Cost({ entry }: { entry: Entry }): JSX.Element {
  return (
    <p class="entry-cost" role="alert">
      <Icon name="warning" />
      {entry.page.value?.cost}
      <button type="button" class="button primary" onClick={() => entry.run({ confirmed: true })}>
        Go on
      </button>
      <button type="button" class="button" onClick={() => entry.cancel()}>
        Cancel
      </button>
    </p>
  );
}

/** A query, and under it its result unless it is folded. */
export function EntryView({ entry }: { entry: Entry }): JSX.Element {
  const { text, table } = entry;
  const isOpen = entry.isOpen.value;
  const isRunning = entry.state.value === 'running';
  const mistake = entry.page.value?.problem;
  const check = useCheck(text);

  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // scrollIntoView would move the dock's own containers too.
    if (isOpen) {
      element.current?.parentElement?.scrollTo({ top: element.current.offsetTop });
    }
  }, [isOpen, entry.page.value, check]);

  const toggle = (): void => {
    entry.isOpen.value = !isOpen;
  };
  return (
    <article ref={element} class={mistake && isOpen ? 'entry mistaken' : 'entry'} aria-busy={isRunning}>
      <header class="number">
        <button type="button" class="entry-query" aria-expanded={isOpen} onClick={toggle}>
          <Icon name={isOpen ? 'open' : 'next'} />
          <span class="clipped">
            <Code text={text} fault={mistake?.span} />
          </span>
        </button>
        {isRunning && (
          <span class="entry-running">
            <span class="spinner" />
            <span class="switch">
              <CommandTextButton label="Cancel" tip="Stop the query (Esc)" onClick={() => entry.cancel()} />
            </span>
          </span>
        )}
        <Outcome entry={entry} />
        {isOpen && check && !check.problem && <Actions entry={entry} isFilter={check.isFilter} />}
      </header>
      {isOpen && (
        <div class="entry-remarks">
          {check?.notation && <Formula notation={check.notation} />}
          {mistake && (
            <div role="alert">
              <Mistake text={text} mistake={mistake} />
            </div>
          )}
          {entry.failure.value && <ProblemNote problem={entry.failure.value} />}
          {entry.awaitsConfirmation && <Cost entry={entry} />}
          {table?.notes.map((note) => (
            <p key={note} class="warning">
              <Cure text={note} />
            </p>
          ))}
          {table?.total === 0 && !table.tensor && <p class="muted">Nothing matches.</p>}
        </div>
      )}
      {isOpen && table && table.rows.length > 0 && <ResultTable entry={entry} page={table} />}
    </article>
  );
}
