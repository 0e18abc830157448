import type { JSX } from 'preact';
import type { ChannelScales } from '../../api/types';
import { inspection } from '../../context';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { strokeOf } from '../../ui/chart/Legend';
import { dotsPath, nearest, type Point } from '../../ui/chart/paths';
import { formatRange, parseRange, type Range } from '../../ui/chart/scale';
import { formatCount, formatValue } from '../../ui/format';
import { extremesOf } from './parts';

const zoomParams = { rows: inspection.viewParam('rowScales'), columns: inspection.viewParam('columnScales') };
const reach = 24;

/** The fitted scale of each row or column. */
export function ScalesChart({ side, scales }: ChannelScales): JSX.Element {
  const [noun, zoomParam] = side === 'rows' ? ['row', zoomParams.rows] : ['column', zoomParams.columns];
  const [least, most] = extremesOf(scales);
  const limits: Range = [-0.5, scales.length - 0.5];
  const pointsOf = ({ x, y }: Frame) =>
    scales.map((scale, line) => ({ x: x.pixel(line), y: y.pixel(scale), line, scale }));
  const draw = (frame: Frame) => (
    <>
      <path class="chart-rule" d={`M${frame.x.from} ${frame.y.pixel(1)}H${frame.x.to}`} />
      <path class="chart-dots" style={{ color: strokeOf(0).color }} d={dotsPath(pointsOf(frame))} />
    </>
  );
  const hit = (frame: Frame, pointer: Point): Hit | undefined => {
    const at = nearest(pointsOf(frame), ({ x, y }) => Math.hypot(x - pointer.x, y - pointer.y), reach);
    return at && { at, readout: `${noun} ${formatCount(at.line)}: × ${formatValue(at.scale)}` };
  };
  return (
    <Chart
      label={`Scales of the ${side}`}
      x={{ title: noun, range: parseRange(zoomParam.value) ?? limits, whole: true }}
      y={{ title: 'fitted scale', range: [Math.min(least, 1) / 1.15, Math.max(most, 1) * 1.15], log: true }}
      limits={limits}
      onZoom={(range) => zoomParam.set(range && formatRange(range))}
      draw={draw}
      hit={hit}
    />
  );
}
