import type { JSX } from 'preact';
import type { Model, Node, TableRow } from '../../api/types';
import { FigureCells, labelOf, tipOf } from '../../compare/cells';
import { VerdictMark } from '../../compare/marks';
import { inspection } from '../../context';
import { useFiltered } from '../../context/filter';
import { readableName } from '../../ui/health';
import { stepFocus } from '../../ui/stepping';
import { hasVerdicts } from './settings';

const QUERY = { sort: 'relf', descending: true, offset: 0, limit: 10 };
const COLUMNS = ['relf', 'participation', 'cosine', 'rms_ratio'];

function hasChanged({ figures }: TableRow): boolean {
  return figures.some(({ id, value }) => id === 'relf' && Boolean(value));
}

/** The tensors of a group that moved furthest for their size. */
export function Ranking({ model, group }: { model: Model; group: Node }): JSX.Element | null {
  const { value } = useFiltered(model, [group.address], (routes, signal) => routes.table(group.address, QUERY, signal));
  const rows = value?.rows.filter(hasChanged) ?? [];
  if (rows.length === 0) {
    return null;
  }
  return (
    <section aria-label="Most changed">
      <table class="tensors number" onKeyDown={stepFocus}>
        <thead>
          <tr>
            <th class="name">Most changed{group.kind !== 'model' && ` in ${readableName(group)}`}</th>
            {hasVerdicts() && <th>Verdict</th>}
            {COLUMNS.map((id) => (
              <th key={id} class="figure" {...tipOf(id)}>
                {labelOf(id)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.node.address} onClick={() => inspection.select(row.node.address)}>
              <th class="name" scope="row">
                <div>
                  <button type="button" class="clipped" data-item data-tip={row.node.name}>
                    {readableName(row.node)}
                  </button>
                </div>
              </th>
              {hasVerdicts() && <td>{row.node.match?.verdict && <VerdictMark verdict={row.node.match.verdict} />}</td>}
              <FigureCells row={row} ids={COLUMNS} />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
