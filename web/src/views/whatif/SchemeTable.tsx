import type { JSX } from 'preact';
import type { WhatIf, WhatIfRow } from '../../api/types';
import { schemeParam } from '../../context/scheme';
import { formatSentence, formatShare } from '../../ui/format';
import { Icon } from '../../ui/Icon';
import { stepFocus } from '../../ui/stepping';
import { columnTip, FigureCell, largestErrorOf } from './cells';
import { familyColor } from './ErrorChart';
import { openError } from './schemes';

const scalesTip =
  'Which weights share a scale. A row is the inputs of one output, and groups run along it, ' +
  'also where the matrix is stored as [in, out].';

interface RowProps {
  table: WhatIf;
  row: WhatIfRow;
  isChosen: boolean;
}

function describeCoverage(coverage: number): string {
  return coverage > 0 ? formatShare(coverage) : 'skipped';
}

function Row({ table, row, isChosen }: RowProps): JSX.Element {
  const { scheme, family, label, grain, coverage, note, worst } = row;
  const previous = table.rows[table.rows.indexOf(row) - 1];
  const repeatsLabel = previous?.label === label;
  const choose = () => schemeParam.set(scheme);
  const open = () => worst && openError(worst, scheme);
  const opens = table.tensors > 1 ? 'Open the error of the tensor that suffers most' : 'Open the error as a heatmap';
  return (
    <tr
      class={previous?.family === family ? undefined : 'first'}
      aria-selected={isChosen}
      onClick={choose}
      onDblClick={open}
    >
      <th class="name" scope="row">
        <button type="button" aria-label={scheme} data-item onFocus={choose}>
          <span class="swatch" style={{ background: familyColor(table.rows, family) }} />
          <span class={repeatsLabel ? 'faint' : undefined}>{label}</span>
        </button>
      </th>
      <td class="muted">
        {grain}{' '}
        {note && (
          <span class="mark warning" data-tip={formatSentence(note)}>
            {coverage === 1 ? 'overflows' : describeCoverage(coverage)}
          </span>
        )}
      </td>
      {row.figures.map((figure) => (
        <FigureCell key={figure.id} figure={figure} largestError={largestErrorOf(table.rows)} />
      ))}
      <td class="opener">
        {worst && (
          <button
            type="button"
            aria-label={`Open the error of ${scheme}`}
            data-tip={opens}
            tabIndex={isChosen ? 0 : -1}
            onClick={open}
          >
            <Icon name="forward" />
          </button>
        )}
      </td>
    </tr>
  );
}

export function SchemeTable({ table, chosen }: { table: WhatIf; chosen: WhatIfRow }): JSX.Element {
  return (
    <table class="whatif-table number" aria-label="Schemes" tabIndex={-1} data-focus onKeyDown={stepFocus}>
      <thead>
        <tr>
          <th class="name">Scheme</th>
          <th data-tip={scalesTip}>Scales</th>
          {table.columns.map((column) => (
            <th key={column.id} class="figure" {...columnTip(column)}>
              {column.label}
            </th>
          ))}
          <td />
        </tr>
      </thead>
      <tbody>
        {table.rows.map((row) => (
          <Row key={row.scheme} table={table} row={row} isChosen={row === chosen} />
        ))}
      </tbody>
    </table>
  );
}
