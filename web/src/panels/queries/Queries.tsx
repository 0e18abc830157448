import './queries.css';
import type { JSX } from 'preact';
import type { SavedQuery } from '../../api/types';
import { inspection, project } from '../../context';
import { isReadOnly } from '../../context/readOnly';
import { Entry } from '../../project/Entry';
import { editQuery, remove, renameQuery, saveQuery } from '../../project/items';
import { useCheck } from '../../query/check';
import { Typeset } from '../../query/Typeset';
import type { Panel } from '../../shell/panels';
import { IconButton } from '../../ui/Icon';
import { Empty } from '../../ui/states';
import { stepFocus } from '../../ui/stepping';
import { runInConsole } from '../console/run';

function QueryEntry({ query }: { query: SavedQuery }): JSX.Element {
  const check = useCheck(query.text);
  const isFiltering = inspection.filter.value === query.text;
  const actions = (
    <>
      <IconButton icon="run" label="Run in the Console" onClick={() => runInConsole(query.text)} />
      {check?.isFilter && (
        <IconButton
          icon="narrow"
          label={isFiltering ? 'Stop filtering' : 'Use as the filter'}
          pressed={isFiltering || undefined}
          onClick={() => inspection.filter.set(isFiltering ? undefined : query.text)}
        />
      )}
      {!isReadOnly.value && <IconButton icon="command" label="Edit the TQL" onClick={() => editQuery(query)} />}
    </>
  );
  return (
    <Entry
      onChoose={() => runInConsole(query.text)}
      change={{ label: 'Rename', run: () => renameQuery(query) }}
      onDelete={() => remove({ queries: [query] }, 'the query')}
      actions={actions}
    >
      <span class="kept-where">
        <span class="clipped">{query.title}</span>
        {isFiltering && <span class="mark filtering">filter</span>}
        {check?.problem && (
          <span class="mark error" data-tip={check.problem.problem.cause}>
            mistake
          </span>
        )}
      </span>
      <span class="saved-query muted" data-tip={query.text}>
        <Typeset text={query.text} />
      </span>
    </Entry>
  );
}

function Queries(): JSX.Element {
  const { queries = [] } = project.content.value;
  const filter = inspection.filter.value;
  const offer = !isReadOnly.value && filter !== undefined && !queries.some(({ text }) => text === filter) && (
    <button type="button" class="button" onClick={() => saveQuery(filter)}>
      Save the present filter…
    </button>
  );
  if (queries.length === 0) {
    return (
      <Empty title="No saved queries">
        <p>
          {isReadOnly.value
            ? 'A read-only server has only those of the project that it was started with.'
            : 'Save one from the Console, and it stays with the project.'}
        </p>
        {offer}
      </Empty>
    );
  }
  return (
    <div
      class="kept-panel saved-queries"
      role="toolbar"
      aria-orientation="vertical"
      tabIndex={-1}
      data-focus
      onKeyDown={stepFocus}
    >
      <ul class="kept-list">
        {queries.map((query) => (
          <QueryEntry key={query.id} query={query} />
        ))}
      </ul>
      {offer}
    </div>
  );
}

export const queriesPanel: Panel = { id: 'queries', title: 'Queries', side: 'below', key: 'Q', Component: Queries };
