import type { JSX } from 'preact';
import type { OutlierChannel, OutlierLine } from '../../api/types';
import { inspection } from '../../context';
import { showView } from '../../shell/activeView';
import { stepFocus } from '../../ui/stepping';
import { formatError, formatTimes, SavedCell } from './cells';

async function openLine({ address, side, length }: OutlierLine, index: number): Promise<void> {
  const box =
    side === 'row' ? { row: index, col: 0, rows: 1, cols: length } : { row: 0, col: index, rows: length, cols: 1 };
  await inspection.selectWithin(address, { region: { matrix: 0, ...box } });
  if (inspection.detail.peek()?.node.address === address) {
    showView('heatmap');
  }
}

/** The tensors in which a channel stands out, the most marked first. A row opens its heatmap. */
export function LineTable({ channel: { name, index, lines } }: { channel: OutlierChannel }): JSX.Element {
  return (
    <table class="whatif-table number" aria-label={`Tensors of ${name}`} onKeyDown={stepFocus}>
      <thead>
        <tr>
          <th class="name">Where {name} stands out</th>
          <th>As</th>
          <th class="figure">Norm</th>
          <th class="figure" data-tip="The tensor's relative error, with all its weights quantised.">
            relF
          </th>
          <th class="figure" data-tip="The same, with this channel in 16 bits.">
            If kept
          </th>
          <th class="figure" data-tip="As a share of this tensor's squared error.">
            Error saved
          </th>
        </tr>
      </thead>
      <tbody>
        {[...lines]
          .sort((a, b) => b.ratio - a.ratio)
          .map((line) => (
            <tr key={line.address} onClick={() => openLine(line, index)}>
              <th class="name tensor" scope="row">
                <button type="button" class="clipped" data-item data-tip-title={line.name} data-tip="Open its heatmap.">
                  {line.path.replace(/\.weight$/, '')}
                </button>
              </th>
              <td class="muted">
                {line.side} {index}
              </td>
              <td class="figure">{formatTimes(line.ratio)}</td>
              <td class="figure">{formatError(line.quantized)}</td>
              <td class="figure">{formatError(line.kept)}</td>
              <SavedCell cost={line.kept} among={lines} />
            </tr>
          ))}
      </tbody>
    </table>
  );
}
