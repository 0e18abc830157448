import { computed } from '@preact/signals';
import type { JSX } from 'preact';
import type { Match, Model, Node, TableRow } from '../../api/types';
import { CommandButton } from '../../commands/CommandButton';
import { FigureCells, labelOf, tipOf } from '../../compare/cells';
import { askForMatch } from '../../compare/MatchDialog';
import { describeNames } from '../../compare/MatchSection';
import { StatusMark, VerdictMark } from '../../compare/marks';
import { inspection } from '../../context';
import { useFiltered } from '../../context/filter';
import { isReadOnly } from '../../context/readOnly';
import { Breakable } from '../../ui/Facts';
import { formatCount, formatShape } from '../../ui/format';
import { IconButton } from '../../ui/Icon';
import { SortHeading } from '../../ui/SortHeading';
import { Empty, Loading, ProblemState } from '../../ui/states';
import { stepFocus } from '../../ui/stepping';
import { lastPageOf, usePaging } from '../overview/paging';
import { page, pageLength, setPage } from '../overview/settings';

const FIGURES = ['relf', 'participation'];
const SORTS = ['name', 'status', 'verdict', ...FIGURES];

const sortParam = inspection.viewParam('matches', 'model');
const order = computed(() => {
  const text = sortParam.value ?? '';
  const sort = text.replace(/^-/, '');
  return SORTS.includes(sort) ? { sort, descending: text !== sort } : { sort: '', descending: false };
});

function Heading({ id, label }: { id: string; label: string }): JSX.Element {
  const numeric = FIGURES.includes(id);
  // Statuses begin with the usual one, so their reverse is what is looked for.
  const steps = numeric || id === 'status' ? [`-${id}`, id] : [id, `-${id}`];
  const cycle = (): void => {
    sortParam.set(steps[steps.indexOf(sortParam.value ?? '') + 1]);
    setPage(0);
  };
  const descending = order.value.sort === id ? order.value.descending : undefined;
  return <SortHeading label={label} numeric={numeric} descending={descending} tip={tipOf(id)} onClick={cycle} />;
}

/** Such as "F32 → BF16 768 × 768": what both sides agree on is written once. */
function describeStorage({ a, b }: Match): string {
  const change = (texts: (string | undefined)[]) => [...new Set(texts.filter(Boolean))].join(' → ');
  return `${change([a?.dtype, b?.dtype])}, ${change([a, b].map((side) => side && formatShape(side.shape)))}`;
}

function Row({ row, match }: { row: TableRow; match: Match }): JSX.Element {
  const [a, b] = [match.a, match.b].map((side) => side && describeNames(side.names));
  const select = (click: MouseEvent): void => {
    if (!(click.target instanceof Element && click.target.closest('.icon-button'))) {
      void inspection.select(row.node.address);
    }
  };
  return (
    <tr onClick={select}>
      <th class="name" scope="row">
        <button type="button" data-item>
          <Breakable text={a ?? b ?? ''} />
        </button>
        <p class="faint">
          {a && b && a !== b && <span class="muted">→ {b} · </span>}
          {match.how}
        </p>
      </th>
      <td class="name">
        <StatusMark match={match} />
        <p class="faint">{describeStorage(match)}</p>
      </td>
      <td class="name">{match.verdict && <VerdictMark verdict={match.verdict} />}</td>
      <FigureCells row={row} ids={FIGURES} />
      <td>
        {!isReadOnly.value && (
          <IconButton icon="edit" label="Change this match" onClick={() => askForMatch(row.node)} />
        )}
      </td>
    </tr>
  );
}

/** A row for each tensor of a group, on either side. */
export function MatchTable({ model, group }: { model: Model; group: Node }): JSX.Element {
  const wanted = { ...order.value, offset: page.value * pageLength, limit: pageLength };
  const key = [group.address, wanted.sort, wanted.descending, wanted.offset];
  const { value, problem, retry } = useFiltered(model, key, async (routes, signal) => {
    const table = await routes.table(group.address, wanted, signal);
    const offset = Math.min(wanted.offset, lastPageOf(table.total) * pageLength);
    return {
      offset,
      ...(offset < wanted.offset ? await routes.table(group.address, { ...wanted, offset }, signal) : table),
    };
  });
  usePaging(lastPageOf(value?.total ?? 0));
  if (!value) {
    return problem ? <ProblemState problem={problem} onRetry={retry} /> : <Loading label="Listing the matches" />;
  }
  const { offset, total, rows } = value;
  if (total === 0) {
    return <Empty title="No tensor here passes the filter" />;
  }
  return (
    <>
      <table class="tensors matches number" aria-label="Matches" onKeyDown={stepFocus}>
        <thead>
          <tr>
            <Heading id="name" label="Tensor, and how it was matched" />
            <Heading id="status" label="Status" />
            <Heading id="verdict" label="Verdict" />
            {FIGURES.map((id) => (
              <Heading key={id} id={id} label={labelOf(id)} />
            ))}
            <th aria-label="Change" />
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => row.node.match && <Row key={row.node.address} row={row} match={row.node.match} />)}
        </tbody>
      </table>
      {total > pageLength && (
        <footer class="alignment-pages muted number">
          {formatCount(offset + 1)}–{formatCount(offset + rows.length)} of {formatCount(total)}
          <CommandButton id="table.previous" icon="previous" />
          <CommandButton id="table.next" icon="next" />
        </footer>
      )}
    </>
  );
}
