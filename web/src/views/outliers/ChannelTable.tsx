import type { JSX } from 'preact';
import type { OutlierChannel, OutlierLine } from '../../api/types';
import { stepFocus } from '../../ui/stepping';
import { formatTimes, SavedCell } from './cells';

/** From this ratio on, a layer's mark has its full colour. */
const fullRatio = 16;

function peakOf(lines: readonly OutlierLine[]): number {
  return Math.max(...lines.map(({ ratio }) => ratio));
}

const mostNumbers = 16;

function LayerNumbers({ layers }: { layers: number }): JSX.Element {
  const every = Math.ceil(layers / mostNumbers);
  return (
    <div
      class="outliers-numbers"
      data-tip="The layers in which a channel stands out. Stronger colours are larger norms."
    >
      {Array.from({ length: layers }, (_, layer) => (
        <span key={layer}>{layer % every === 0 && layer}</span>
      ))}
    </div>
  );
}

/** A mark for each layer, which is coloured where the channel stands out. */
function LayerStrip({ lines, layers }: { lines: readonly OutlierLine[]; layers: number }): JSX.Element {
  const byLayer = Array.from({ length: layers }, (_, layer) => lines.filter((line) => line.layer === layer));
  const marked = byLayer.flatMap((inLayer, layer) => (inLayer.length > 0 ? [layer] : []));
  return (
    <div class="outliers-strip" role="img" aria-label={`Layers: ${marked.join(', ') || 'none'}`}>
      {byLayer.map((inLayer, layer) =>
        inLayer.length === 0 ? (
          <span key={layer} />
        ) : (
          <span
            key={layer}
            style={{ '--heat': heatOf(peakOf(inLayer)) }}
            data-tip={inLayer.map(({ path, ratio }) => `${path}: ${formatTimes(ratio)}`).join('\n')}
          />
        ),
      )}
    </div>
  );
}

function heatOf(ratio: number): number {
  return Math.min(Math.log(ratio) / Math.log(fullRatio), 1);
}

function Key(): JSX.Element {
  return (
    <caption class="outliers-key muted">
      Largest norm in the layer ÷ its tensor’s median:
      {[2, 4, 8, fullRatio].map((ratio) => (
        <span key={ratio}>
          <i style={{ '--heat': heatOf(ratio) }} />
          {ratio === fullRatio && '≥'}
          {ratio}×
        </span>
      ))}
    </caption>
  );
}

interface Props {
  channels: OutlierChannel[];
  chosen: OutlierChannel;
  /** How many the model says that it has. */
  layers: number;
  onChoose: (name: string) => void;
}

export function ChannelTable({ channels, chosen, layers, onChoose }: Props): JSX.Element {
  const lastLayer = channels
    .flatMap(({ lines }) => lines)
    .reduce((last, { layer }) => Math.max(last, layer ?? -1), layers - 1);
  return (
    <table class="whatif-table number" aria-label="Outlier channels" onKeyDown={stepFocus}>
      <Key />
      <thead>
        <tr>
          <th class="name">Channel, by layer</th>
          <th class="outliers-layers" aria-label="Layers">
            <LayerNumbers layers={lastLayer + 1} />
          </th>
          <th class="figure" data-tip="The tensors in which it stands out.">
            Tensors
          </th>
          <th class="figure" data-tip="Its largest norm, as a multiple of the median in that tensor.">
            Peak
          </th>
          <th class="figure" data-tip="The share of all the squared error that goes if it alone stays in 16 bits.">
            Error saved
          </th>
        </tr>
      </thead>
      <tbody>
        {channels.map(({ name, lines, kept }) => (
          <tr key={name} aria-selected={name === chosen.name} onClick={() => onChoose(name)}>
            <th class="name" scope="row">
              <button type="button" data-item>
                {name}
              </button>
            </th>
            <td>
              <LayerStrip lines={lines} layers={lastLayer + 1} />
            </td>
            <td class="figure">{lines.length}</td>
            <td class="figure">{formatTimes(peakOf(lines))}</td>
            <SavedCell cost={kept} among={channels} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}
