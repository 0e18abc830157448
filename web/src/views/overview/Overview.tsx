import './overview.css';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { TableQuery } from '../../api/client';
import { SetApi } from '../../api/set';
import type { Model, Node } from '../../api/types';
import { CommandButton } from '../../commands/CommandButton';
import { engine, inspection } from '../../context';
import { appliedFilter, useFiltered } from '../../context/filter';
import type { Subject } from '../../context/subject';
import { describeMembers, useSummary } from '../../context/summary';
import type { View } from '../../shell/views';
import { Facts } from '../../ui/Facts';
import { formatBytes, formatCompact, formatCount, formatPlural, formatShare } from '../../ui/format';
import { Menu } from '../../ui/Menu';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { metricTip } from '../../ui/Tooltip';
import { cardHeadlines, Inventory } from './Inventory';
import { lastPageOf, usePaging } from './paging';
import { absentColumns, columns, offeredColumns, order, page, pageLength, toggleColumn } from './settings';
import { TensorTable } from './TensorTable';

function Summary({ model, node }: { model: Model; node: Node }): JSX.Element {
  const isModel = node.kind === 'model';
  const { parameters } = model.root;
  const sizes = [
    `${model.incomplete ? '≥ ' : ''}${formatCompact(node.parameters)} parameters`,
    !isModel && parameters > 0 && `${formatShare(node.parameters / parameters)} of the model`,
    formatPlural(node.tensors, 'tensor'),
    formatBytes(node.bytes),
    isModel && model.bitsPerWeight && `${model.bitsPerWeight} bits per weight`,
  ];
  return (
    <header class="overview-summary">
      <div>
        <h1 class="clipped">{node.label}</h1>
        <p class="muted number">{[node.role, ...sizes].filter(Boolean).join(' · ')}</p>
      </div>
      {isModel && <Facts facts={[...model.facts, ...cardHeadlines(model)]} />}
    </header>
  );
}

function SelectionSummary({ set }: { set: string }): JSX.Element {
  const { value } = useSummary(set);
  return (
    <header class="overview-summary">
      <div>
        <h1>The selection</h1>
        <p class="muted number">{value && describeMembers(value)}</p>
      </div>
    </header>
  );
}

function ColumnMenu(): JSX.Element {
  return (
    <Menu id="column-menu" label="Columns">
      {offeredColumns.value.map((metric) => (
        <label class="item" key={metric.id} data-tips-beside {...metricTip(metric, engine.metrics.value)}>
          <input
            type="checkbox"
            data-item
            checked={columns.value.includes(metric)}
            onChange={() => toggleColumn(metric)}
          />
          <span class="spacer">{metric.label}</span>
          <span class="faint">{metric.group}</span>
        </label>
      ))}
    </Menu>
  );
}

/** Lists the tensors of the active group, or where a tensor is active among several, the selection. */
function Overview({ model, detail: { node, tensor } }: Subject): JSX.Element {
  const set = tensor && inspection.many.value;
  const wanted = { ...order.value, offset: page.value * pageLength, limit: pageLength };
  const key = [set ?? node.address, wanted.sort, wanted.descending, wanted.offset];
  const { value, problem, retry } = useFiltered(model, key, async (routes, signal) => {
    const load = (query: TableQuery) =>
      set
        ? new SetApi(model.id).table(set, query, appliedFilter.peek(), signal)
        : routes.table(node.address, query, signal);
    const table = await load(wanted);
    // A link or a narrower filter can leave the page beyond the last.
    const offset = Math.min(wanted.offset, lastPageOf(table.total) * pageLength);
    const shown = offset < wanted.offset ? await load({ ...wanted, offset }) : table;
    return { group: set ? model.root : node, offset, ...shown };
  });
  const { offset = wanted.offset, total = node.tensors } = value ?? {};
  const lastPage = lastPageOf(total);
  const isFiltered = appliedFilter.value !== undefined;
  usePaging(lastPage);

  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
  }, key);

  const unindexed = set ? 0 : node.tensors - node.health.indexed - (node.health.incomparable ?? 0);
  return (
    <div class="overview">
      <div class="overview-scroller" ref={scroller}>
        <div class="overview-head">
          {set ? <SelectionSummary set={set} /> : <Summary model={model} node={node} />}
          {node.kind === 'model' && <Inventory model={model} />}
        </div>
        {value && value.total > 0 && <TensorTable rows={value.rows} group={value.group} />}
        {value?.total === 0 && <Empty title={isFiltered ? 'No matches to list' : 'There are no tensors here'} />}
        {problem && <ProblemState problem={problem} onRetry={retry} />}
        {!value && !problem && <Loading label="Listing the tensors" />}
      </div>
      <footer class="overview-foot number">
        <ColumnMenu />
        {absentColumns.value.length > 0 && (
          <span class="clipped warning">No installed plugin has {absentColumns.value.join(', ')}.</span>
        )}
        <span class="clipped spacer faint">
          {unindexed > 0
            ? `${formatCount(unindexed)} not indexed, and so without figures`
            : 'Shades run from a column’s least magnitude on this page to its greatest'}
        </span>
        {isFiltered &&
          value &&
          lastPage === 0 &&
          `${formatCount(total)}${set ? '' : ` of ${formatCount(node.tensors)}`} pass the filter`}
        {lastPage > 0 && (
          <>
            {formatCount(offset + 1)}–{formatCount(Math.min(offset + pageLength, total))} of {formatCount(total)}
            {isFiltered && ' that pass the filter'}
            <CommandButton id="table.previous" icon="previous" />
            <CommandButton id="table.next" icon="next" />
          </>
        )}
      </footer>
    </div>
  );
}

export const overview: View = {
  id: 'overview',
  dimension: '2D',
  title: 'Overview',
  applies: (detail) => !detail.tensor || inspection.many.value !== undefined,
  needsValues: false,
  Component: Overview,
};
