import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { useAnswer } from '../../api/answer';
import { get } from '../../api/client';
import type { RecordedChannels } from '../../api/types';
import type { Subject } from '../../context/subject';
import type { View } from '../../shell/views';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { Legend, strokeOf } from '../../ui/chart/Legend';
import { linePath, nearest, type Point } from '../../ui/chart/paths';
import type { Range } from '../../ui/chart/scale';
import { formatCount, formatValue } from '../../ui/format';
import { Plot } from '../plots/Plot';

const LINES = [
  { key: 'absMax', label: 'Largest magnitude', ...strokeOf(0) },
  { key: 'rms', label: 'RMS', ...strokeOf(1) },
] as const;

/** A pixel sideways counts as so many upward, so that the pointer picks by place first, yet snaps to a spike. */
const SIDEWAYS_WEIGHT = 4;

function pointsOf(figures: readonly number[], { x, y }: Frame): Point[] {
  return figures.map((figure, channel) => ({ x: x.pixel(channel), y: y.pixel(figure) }));
}

function ChannelChart({ channels, noun }: { channels: RecordedChannels; noun: string }): JSX.Element {
  const [zoom, setZoom] = useState<Range>();
  const limits: Range = [-0.5, channels.absMax.length - 0.5];
  const largest = channels.absMax.reduce((most, figure) => Math.max(most, figure), 0);
  const draw = (frame: Frame) =>
    LINES.map(({ key, color }) => (
      <path key={key} class="chart-line" style={{ color }} d={linePath(pointsOf(channels[key], frame))} />
    ));
  const hit = (frame: Frame, pointer: Point): Hit | undefined => {
    const points = pointsOf(channels.absMax, frame);
    const at = nearest(points, ({ x, y }) => Math.hypot(SIDEWAYS_WEIGHT * (x - pointer.x), y - pointer.y));
    const channel = at ? points.indexOf(at) : 0;
    const figures = LINES.map(({ key, label }) => (
      <span key={key}>
        <span class="muted">{label}</span> {formatValue(channels[key][channel] ?? 0)}
      </span>
    ));
    const name = (
      <strong key="name">
        {noun} {formatCount(channel)}
      </strong>
    );
    return at && { at, readout: [name, ...figures] };
  };
  return (
    <>
      <Legend entries={LINES} />
      <Chart
        label={`The size of each ${noun}`}
        x={{ title: `Index (${noun})`, range: zoom ?? limits, whole: true }}
        y={{ title: 'Magnitude', range: [0, 1.05 * largest || 1] }}
        limits={limits}
        onZoom={setZoom}
        draw={draw}
        hit={hit}
      />
    </>
  );
}

function ChannelsView({ model, detail: { node, tensor } }: Subject): JSX.Element {
  const answer = useAnswer([model.id, node.address], (signal) =>
    get<RecordedChannels>(`models/${encodeURIComponent(model.id)}/recorded/channels`, { node: node.address }, signal),
  );
  const noun = tensor?.axes.at(-1)?.meaning || 'channel';
  const tools = <span class="muted">Each {noun} over all its finite values, as the probe recorded it.</span>;
  return (
    <Plot answer={answer} busy={false} waiting="Reading the figures" tools={tools}>
      {(channels) => <ChannelChart key={node.address} channels={channels} noun={noun} />}
    </Plot>
  );
}

/** The figures that were kept along the last axis of a tensor without values. */
export const channelsView: View = {
  id: 'channels',
  title: 'Channels',
  dimension: '1D',
  applies: ({ tensor }) => tensor?.recorded?.channels === true,
  needsValues: false,
  Component: ChannelsView,
};
