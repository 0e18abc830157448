import type { JSX } from 'preact';
import type { ErrorBin } from '../../api/types';
import { inspection } from '../../context';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { Legend } from '../../ui/chart/Legend';
import { barsPath, type Point } from '../../ui/chart/paths';
import { type Axis, formatRange, parseRange, type Range, Scale } from '../../ui/chart/scale';
import { formatPlural, formatRatio, formatShare } from '../../ui/format';
import { Empty } from '../../ui/states';

const zoomParam = inspection.viewParam('errors');
const color = 'var(--data-magnitude)';
/** A bin of one group still shows on a logarithmic axis. */
const floor = 0.5;

/** Counts the groups by their relative error. Overall is that of all their weights. */
export function SpreadChart({ bins, overall }: { bins: readonly ErrorBin[]; overall: number }): JSX.Element {
  const [first, last] = [bins[0], bins.at(-1)];
  if (!first || !last) {
    return (
      <Empty title="There is no error by group">
        <p>The weights that share a scale are scattered, or are all zero.</p>
      </Empty>
    );
  }
  const total = bins.reduce((sum, { groups }) => sum + groups, 0);
  const limits: Range = [first.low / 1.3, last.high * 1.3];
  const across: Axis = {
    title: 'relative error of a group',
    range: parseRange(zoomParam.value, true) ?? limits,
    log: true,
  };
  const ticks = (room: number) =>
    new Scale(across, 0, room).ticks(1).map(({ value }) => ({ value, label: formatRatio(value) }));
  const draw = ({ x, y }: Frame) => {
    const bars = bins.map(({ low, high, groups }) =>
      barsPath([x.pixel(low), x.pixel(high) - 1], [y.pixel(groups)], y.pixel(floor)),
    );
    return (
      <>
        <path class="chart-area" style={{ color }} d={bars.join('')} />
        {overall > 0 && <path class="chart-line quantisation-overall" d={`M${x.pixel(overall)} ${y.from}V${y.to}`} />}
      </>
    );
  };
  const hit = ({ x, y }: Frame, pointer: Point): Hit | undefined => {
    const bin = bins.find(({ low, high }) => x.pixel(low) <= pointer.x && pointer.x < x.pixel(high));
    if (!bin) {
      return undefined;
    }
    const worse = bins.slice(bins.indexOf(bin)).reduce((sum, { groups }) => sum + groups, 0);
    const readout = (
      <>
        <strong>
          {formatRatio(bin.low)} to {formatRatio(bin.high)}
        </strong>
        <span>{formatPlural(bin.groups, 'group')}</span>
        <span>{formatShare(worse / total)} are here or above</span>
      </>
    );
    return { at: { x: x.pixel(Math.sqrt(bin.low * bin.high)), y: y.pixel(bin.groups) }, readout };
  };
  return (
    <>
      <Chart
        label="Groups by their error"
        x={{ ...across, ticks }}
        y={{ title: 'groups', range: [floor, 2 * Math.max(...bins.map(({ groups }) => groups))], log: true }}
        limits={limits}
        onZoom={(range) => zoomParam.set(range && formatRange(range, true))}
        draw={draw}
        hit={hit}
      />
      <Legend
        entries={[
          { label: `${formatPlural(total, 'group')} of weights that share a scale`, color, shape: 'area' },
          { label: `all together: ${formatRatio(overall)}`, color: 'var(--text)', dash: '4 3' },
        ]}
      />
    </>
  );
}
