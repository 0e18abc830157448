import type { JSX } from 'preact';
import { useAnswer } from '../../../api/answer';
import { LinksApi } from '../../../api/links';
import type { HotChannel, HotChannels, WiringRequest } from '../../../api/types';
import { inspection, type Selection } from '../../../context';
import type { Subject } from '../../../context/subject';
import { formatCount, formatValue } from '../../../ui/format';
import { Section } from '../../../ui/Section';
import { ProblemNote } from '../../../ui/states';
import { ChannelWiring } from './Wiring';

const ACTIVATIONS = ['input', 'output', 'input_grad', 'output_grad'];
const TIMES_TIP = 'Its abs max over the median channel’s.';

/** The channel of a capture without values, which has no cell to select. */
const channelParam = inspection.viewParam('channel');

/** The selected cell's or column's channel, or else the hottest. */
function chosenChannel(selection: Selection, hot: HotChannels | undefined): WiringRequest | undefined {
  if (selection.kind === 'cell') {
    return { channel: selection.cell.col, cell: selection.cell };
  }
  if (selection.kind === 'region' && selection.region.cols === 1) {
    return { channel: selection.region.col };
  }
  const channel = /^\d+$/.test(channelParam.value ?? '') ? Number(channelParam.value) : hot?.channels[0]?.channel;
  return channel === undefined ? undefined : { channel };
}

function choose({ channel, peak }: HotChannel): void {
  if (peak) {
    inspection.selectCell(peak);
  } else {
    channelParam.set(String(channel));
  }
}

/** Figures are of the finite values, so a channel with nothing but NaN or Inf comes with 0. */
function figureOf({ nonFinite, absmax }: HotChannel, figure: number): string {
  return nonFinite > 0 && absmax === 0 ? '–' : formatValue(figure);
}

function Hottest({ hot: { channels, median }, chosen }: { hot: HotChannels; chosen: number | undefined }): JSX.Element {
  return (
    <table class="run-table" aria-label="Hottest channels">
      <thead>
        <tr>
          <th scope="col">Hottest</th>
          <th scope="col">RMS</th>
          <th scope="col">Abs max</th>
          <th scope="col" data-tip={`${TIMES_TIP} That is ${formatValue(median)}.`}>
            ÷ median
          </th>
        </tr>
      </thead>
      <tbody>
        {channels.map((each) => (
          <tr key={each.channel} aria-current={each.channel === chosen}>
            <th scope="row">
              <button type="button" class="link" aria-label={`Channel ${each.channel}`} onClick={() => choose(each)}>
                {each.channel}
              </button>
            </th>
            <td>{figureOf(each, each.rms)}</td>
            <td>{figureOf(each, each.absmax)}</td>
            {each.nonFinite > 0 ? (
              <td class="error">{formatCount(each.nonFinite)} NaN/Inf</td>
            ) : (
              <td>{median > 0 ? `${formatValue(each.absmax / median)}×` : '–'}</td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** An activation's hottest channels, and the weights on either side of one. */
export function ChannelsSection({ model, detail }: Subject): JSX.Element | null {
  const { node, capture } = detail;
  const applies =
    model.run && capture && ACTIVATIONS.includes(capture.kind) && node.shape.length > 1 && /^B?F/.test(node.dtype);
  const ask = async (signal: AbortSignal) => ({
    of: node.address,
    hot: await new LinksApi(model.id).channels(node.address, signal),
  });
  const { value, problem } = useAnswer([model.id, node.address], applies ? ask : undefined);
  // An answer outlives its question for a moment, and the next capture may lack its channels.
  const hot = value?.of === node.address ? value.hot : undefined;
  if (!applies) {
    return null;
  }
  const chosen = chosenChannel(inspection.selection.value, hot);
  return (
    <Section title="Channels">
      {problem && <ProblemNote problem={problem} />}
      {capture.level === 'stats' && (
        <p class="muted">The level stats records no channels. Trace this module at the level tiles or full.</p>
      )}
      {hot && hot.channels.length > 0 && <Hottest hot={hot} chosen={chosen?.channel} />}
      {chosen && <ChannelWiring model={model} detail={detail} request={chosen} />}
    </Section>
  );
}
