import './whatif.css';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { WhatIf, WhatIfRow, WhatIfSkip } from '../../api/types';
import { WhatIfApi } from '../../api/whatif';
import { commands, describeCommand, runCommand } from '../../commands';
import { appliedFilter } from '../../context/filter';
import type { Subject } from '../../context/subject';
import { formatCompact, formatPlural, formatSentence } from '../../ui/format';
import { Empty } from '../../ui/states';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { Narrowed, type Scope } from '../analysis/Narrowed';
import { ErrorChart } from './ErrorChart';
import { Ranking } from './Ranking';
import { SchemeTable } from './SchemeTable';
import { chosenRow, openError, openRoundTrip } from './schemes';
import { Uncalibrated } from './Uncalibrated';

function describeSkips({ skipped }: WhatIf): string {
  return skipped.map(({ reason, tensors }) => `${formatPlural(tensors, 'tensor')}: ${reason}.`).join('\n');
}

function Summary({ table, note }: { table: WhatIf; note: Scope['note'] }): JSX.Element {
  const { weights, tensors, skipped, nonFinite, requantised } = table;
  const leftOut = skipped.reduce((sum, skip) => sum + skip.tensors, 0);
  return (
    <header class="whatif-summary number">
      <span>
        If {formatCompact(weights)} weights{tensors > 1 && ` in ${formatPlural(tensors, 'tensor')}`} were quantised
      </span>
      <Uncalibrated />
      {note}
      {leftOut > 0 && (
        <span class="mark muted" data-tip={describeSkips(table)}>
          {formatPlural(leftOut, 'tensor')} left out
        </span>
      )}
      {requantised > 0 && (
        <span
          class="mark warning"
          data-tip="The error is against the values as they decode, not against the original model."
        >
          {tensors > 1 && `${formatPlural(requantised, 'tensor')} `}already quantised
        </span>
      )}
      {nonFinite > 0 && <span class="mark warning">{formatPlural(nonFinite, 'non-finite value')} left out</span>}
    </header>
  );
}

/** Offers to open the chosen scheme's worst tensor, for as long as it is shown. */
function useOpening({ scheme, worst }: WhatIfRow): void {
  useLayoutEffect(() => {
    const shared = { group: 'What if', enabled: () => worst !== '' };
    return commands.register(
      { ...shared, id: 'whatif.error', title: 'Open the error', key: 'E', run: () => void openError(worst, scheme) },
      {
        ...shared,
        id: 'whatif.values',
        title: 'Open the quantised values',
        run: () => void openRoundTrip(worst, scheme),
      },
    );
  }, [scheme, worst]);
}

function Chosen({ row, isOneTensor }: { row: WhatIfRow; isOneTensor: boolean }): JSX.Element {
  useOpening(row);
  return (
    <section class="whatif-chosen" aria-label="Chosen scheme">
      <h3>
        {row.label}, {row.grain} <code class="mono muted">{row.scheme}</code>
      </h3>
      <p class="muted">{row.about}</p>
      {row.note && <p class="warning">{formatSentence(row.note)}</p>}
      {isOneTensor && row.worst && (
        <div class="actions">
          <button
            type="button"
            class="button primary"
            data-tip={describeCommand('whatif.error')}
            onClick={() => runCommand('whatif.error')}
          >
            Open the error
          </button>
          <button type="button" class="button" onClick={() => runCommand('whatif.values')}>
            Open the quantised values
          </button>
        </div>
      )}
    </section>
  );
}

export function NothingToQuantise({ skipped }: { skipped: WhatIfSkip[] }): JSX.Element {
  return (
    <Empty title="There is nothing to quantise here">
      {skipped.map(({ reason }) => (
        <p key={reason}>{formatSentence(reason)}</p>
      ))}
      <p>Select a matrix, a layer or the whole model.</p>
    </Empty>
  );
}

function ScopedWhatIf({ model, scope: { address, note } }: Subject & { scope: Scope }): JSX.Element {
  const filter = appliedFilter.value;
  const routes = new WhatIfApi(model.id, address, filter);
  const request = useRequest([model.id, address, filter], async (confirmed, signal) => {
    const state = await routes.state(signal);
    return state.pending && (confirmed || !state.pending.costly) ? routes.run(signal) : state;
  });
  const table = request.value;
  const chosen = table && chosenRow(table.rows);
  if (!table || !chosen) {
    return <Waiting title="What-if quantisation" request={request} />;
  }
  if (table.tensors === 0) {
    return <NothingToQuantise skipped={table.skipped} />;
  }
  return (
    <div class="whatif">
      <Summary table={table} note={note} />
      <div class="whatif-body">
        <div class="whatif-schemes">
          <SchemeTable table={table} chosen={chosen} />
        </div>
        <div class="whatif-side">
          <div class="whatif-chart">
            <ErrorChart rows={table.rows} chosen={chosen} />
          </div>
          <Chosen row={chosen} isOneTensor={table.tensors === 1} />
          {table.tensors > 1 && chosen.coverage > 0 && <Ranking routes={routes} table={table} scheme={chosen.scheme} />}
        </div>
      </div>
    </div>
  );
}

/** What each scheme would do to the selected group, tensor or region. */
export function WhatIfView(subject: Subject): JSX.Element {
  return <Narrowed {...subject}>{(scope) => <ScopedWhatIf {...subject} scope={scope} />}</Narrowed>;
}
