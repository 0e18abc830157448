import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { QueryRow } from '../../api/types';
import { engine, inspection } from '../../context';
import { SortHeading } from '../../ui/SortHeading';
import { stepIndex } from '../../ui/stepping';
import { metricTip } from '../../ui/Tooltip';
import type { Entry, Page } from './entry';

/** A page of a result. The arrow keys pass from row to row, and a click or Enter selects for good. */
export function ResultTable({ entry, page }: { entry: Entry; page: Page }): JSX.Element {
  const { columns, rows, request } = page;
  const metrics = engine.metrics.value;
  // The values of one tensor would all repeat its name.
  const hidden = page.tensor && page.total > 1 ? columns.findIndex(({ id }) => id === 'name') : -1;
  const shown = [...columns.entries()].filter(([place]) => place !== hidden);

  // A row is marked until the user selects something else.
  const [picked, setPicked] = useState<{ reference: string; moved: AbortSignal }>();
  void inspection.selection.value;
  const selected = picked?.moved.aborted ? undefined : picked?.reference;
  const select = (row: QueryRow | undefined, passing: boolean): void => {
    if (row?.reference) {
      void inspection.select(row.reference, { passing });
      setPicked({ reference: row.reference, moved: inspection.untilNextMove() });
    }
  };

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    const lines = [...event.currentTarget.querySelectorAll<HTMLElement>('tbody tr')];
    const index = lines.indexOf(event.target as HTMLElement);
    const next = stepIndex(event.key, index, lines.length);
    if (next !== undefined) {
      event.preventDefault();
      lines[next]?.focus({ preventScroll: true });
      lines[next]?.scrollIntoView({ block: 'nearest' });
      select(rows[next], true);
    } else if (event.key === 'Enter') {
      select(rows[index], false);
    }
  };

  return (
    <table class="tensors result number" aria-label="Result" onKeyDown={onKeyDown}>
      <thead>
        <tr>
          {shown.map(([place, column]) => {
            const metric = metrics.get(column.metric);
            return (
              <SortHeading
                key={place}
                label={column.id}
                numeric={column.numeric}
                descending={request.sort === column.id ? request.descending : undefined}
                tip={metric ? metricTip(metric, metrics) : {}}
                onClick={() => entry.sortBy(column)}
              />
            );
          })}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr
            key={index}
            class={row.reference ? undefined : 'inert'}
            tabIndex={index === 0 ? 0 : -1}
            aria-current={row.reference === selected}
            onClick={() => select(row, false)}
          >
            {shown.map(([place, { numeric }]) => (
              <td key={place} class={numeric ? 'figure' : 'name'}>
                {row.cells[place]}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
