import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import type { WhatIf } from '../../api/types';
import type { WhatIfApi } from '../../api/whatif';
import { formatCount } from '../../ui/format';
import { SortHeading } from '../../ui/SortHeading';
import { Loading, ProblemState } from '../../ui/states';
import { stepFocus } from '../../ui/stepping';
import { columnTip, FigureCell, largestErrorOf } from './cells';
import { openError, rankParam } from './schemes';

/** The tensors that a scheme hurts most. A row opens its error. */
export function Ranking(props: { routes: WhatIfApi; table: WhatIf; scheme: string }): JSX.Element {
  const { routes, table, scheme } = props;
  const columns = table.columns.filter(({ id }) => id !== 'bits_per_weight');
  const sort = columns.find(({ id }) => id === rankParam.value)?.id ?? 'relf';
  const { value, problem, retry } = useAnswer([table, scheme, sort], (signal) => routes.ranking(scheme, sort, signal));
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  if (!value) {
    return <Loading label="Ranking the tensors" />;
  }
  const largestError = largestErrorOf(value.rows);
  return (
    <div class="whatif-ranking">
      <table class="whatif-table number" aria-label="Tensors that suffer most" onKeyDown={stepFocus}>
        <thead>
          <tr>
            <th class="name">Suffers most</th>
            {columns.map((column) => (
              <SortHeading
                key={column.id}
                label={column.label}
                numeric
                descending={column.id === sort || undefined}
                tip={columnTip(column)}
                onClick={() => rankParam.set(column.id)}
              />
            ))}
          </tr>
        </thead>
        <tbody>
          {value.rows.map(({ path, address, figures }) => (
            <tr key={address} onClick={() => openError(address, scheme)}>
              <th class="name tensor" scope="row">
                <button type="button" class="clipped" data-item data-tip-title={path} data-tip="Open its error.">
                  {path.replace(/\.weight$/, '')}
                </button>
              </th>
              {figures
                .filter((figure) => columns.some(({ id }) => id === figure.id))
                .map((figure) => (
                  <FigureCell key={figure.id} figure={figure} largestError={largestError} />
                ))}
            </tr>
          ))}
        </tbody>
      </table>
      {value.total > value.rows.length && (
        <p class="faint">
          The first {formatCount(value.rows.length)} of {formatCount(value.total)}. Select a layer or set a filter for
          the rest.
        </p>
      )}
    </div>
  );
}
