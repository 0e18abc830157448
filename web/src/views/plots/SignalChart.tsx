import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Band, Cell, Detail, Signal } from '../../api/types';
import { indexOfCell } from '../../context/spot';
import type { Subject } from '../../panels/registry';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { Legend, type LegendEntry } from '../../ui/chart/Legend';
import { dotsPath, linePath, nearest, type Point } from '../../ui/chart/paths';
import { type Axis, type Range, rangeAround, roundTicks } from '../../ui/chart/scale';
import { formatCount, formatPlural } from '../../ui/format';
import { isOneLine, type Line } from './line';
import { setZoom, signalZoom } from './settings';

const COLOR = 'var(--series-1)';
/** Dots and the bounds of heads are drawn once they lie so many pixels apart. */
const DOTS_APART = 6;
const UNITS_APART = 14;
/** A pixel sideways counts as so many upward, so that the pointer picks by place first, yet snaps to a spike. */
const SIDEWAYS_WEIGHT = 4;

/** A value at its place. One that is not finite has none. */
interface Sample {
  place: number;
  value?: number;
}

/** Each bucket's extremes in their order, and its NaN. */
function samplesOf({ buckets }: Signal): Sample[] {
  return buckets.flatMap(({ min, max, minAt, maxAt, nonFiniteAt }) => {
    const samples = [
      { place: minAt, value: min },
      { place: maxAt === minAt ? -1 : maxAt, value: max },
      { place: nonFiniteAt },
    ];
    return samples.filter(({ place }) => place >= 0).sort((a, b) => a.place - b.place);
  });
}

/** The tensor's axis that the line runs along, if there is just one. */
function axisAlong({ kind }: Line, { node, tensor }: Detail): number | undefined {
  const { rowAxis = 0, colAxis = 0 } = tensor?.layout ?? {};
  if (kind === 'column') {
    return colAxis - rowAxis === 1 ? rowAxis : undefined;
  }
  const spansColumns = kind === 'row' || (kind === 'all' && node.shape.length === 1);
  return spansColumns && node.shape.length - colAxis === 1 ? colAxis : undefined;
}

function horizontalAxis(line: Line, detail: Detail, range: Range): Axis {
  const layout = detail.tensor?.layout;
  const { cols = 1 } = line.region ?? layout ?? {};
  if (line.kind !== 'row' && cols > 1 && range[1] - range[0] > 3 * cols && (line.region || layout?.matrices === 1)) {
    const firstRow = line.region?.row ?? 0;
    const rows: Range = [firstRow + range[0] / cols, firstRow + range[1] / cols];
    const ticks = (room: number) =>
      roundTicks(rows, room, true).map(({ value, label }) => ({ value: (value - firstRow) * cols, label }));
    return { title: 'Row', range, whole: true, ticks };
  }
  const titles = { row: 'Column', column: 'Row', box: 'Place in the box, row after row', all: 'Place, row after row' };
  const title = layout && isOneLine(layout) && line.kind !== 'box' ? 'Index' : titles[line.kind];
  const meaning = detail.tensor?.axes[axisAlong(line, detail) ?? -1]?.meaning;
  return { title: meaning ? `${title} (${meaning})` : title, range, whole: true };
}

function drawBands(bands: readonly Band[], { x, y }: Frame): JSX.Element {
  const rule = (place: number) => `M${Math.round(x.pixel(place - 0.5)) + 0.5} ${y.to}V${y.from}`;
  const units = bands.flatMap(({ start, length, unitLength }) => {
    const count = x.pixel(start + unitLength) - x.pixel(start) >= UNITS_APART ? length / unitLength : 0;
    return Array.from({ length: count }, (_, unit) => start + unit * unitLength).filter((place) => x.shows(place));
  });
  return (
    <>
      <path class="chart-grid" d={units.map(rule).join('')} />
      <path class="chart-rule" d={bands.map(({ start }) => (start > 0 ? rule(start) : '')).join('')} />
    </>
  );
}

function labelBands(bands: readonly Band[], { x, y }: Frame): (JSX.Element | false)[] {
  return bands.map(({ label, start, length }) => {
    const [left, right] = [Math.max(x.pixel(start), x.from), Math.min(x.pixel(start + length), x.to)];
    return (
      right - left > 7 * label.length && (
        <text key={start} class="chart-label" x={(left + right) / 2} y={y.to - 5}>
          {label}
        </text>
      )
    );
  });
}

function pointOf({ place, value }: Sample, { x, y }: Frame): Point {
  return { x: x.pixel(place), y: value === undefined ? y.to + 6 : y.pixel(value) };
}

function drawSamples(samples: Sample[], step: number, frame: Frame): JSX.Element {
  const { x, y } = frame;
  // A lone NaN among the values of a bucket is no gap in the line.
  const drawn = samples.filter(({ value }) => step === 1 || value !== undefined);
  const points = drawn.map((sample) => (sample.value === undefined ? undefined : pointOf(sample, frame)));
  const isRoomy = step === 1 && (x.to - x.from) / (x.axis.range[1] - x.axis.range[0]) >= DOTS_APART;
  const dots = points.filter((point, k): point is Point => !!point && (isRoomy || !(points[k - 1] || points[k + 1])));
  const faults = samples.filter(({ value }) => value === undefined).map((sample) => pointOf(sample, frame));
  return (
    <>
      <path class="chart-rule" d={`M${x.from} ${Math.round(y.pixel(0)) + 0.5}H${x.to}`} />
      <g class="error">
        <path class="chart-line" opacity={0.45} d={faults.map((at) => `M${at.x} ${at.y}V${y.from}`).join('')} />
        <path class="chart-dots" d={dotsPath(faults)} />
      </g>
      <g style={{ color: COLOR }}>
        <path class="chart-line" style={{ strokeWidth: isRoomy ? 1.5 : 1 }} d={linePath(points)} />
        <path class="chart-dots" d={dotsPath(dots)} />
      </g>
    </>
  );
}

function drawSelected(place: number, samples: Sample[], frame: Frame): JSX.Element {
  const sample = samples.find((each) => each.place === place);
  const at = sample && pointOf(sample, frame);
  return (
    <>
      <path stroke="var(--accent)" d={`M${frame.x.pixel(place)} ${frame.y.to}V${frame.y.from}`} />
      {at && <circle class="chart-selected" cx={at.x} cy={at.y} r={5} />}
    </>
  );
}

/** The engine words a value, since only it knows which digits the stored type has. */
function ExactValue({ subject: { model, detail }, cell }: { subject: Subject; cell: Cell }): JSX.Element {
  const place = `[${indexOfCell(detail, cell).join(', ')}]`;
  const { value } = useAnswer([model.id, detail.node.address, place], async (signal) => {
    const { text } = await api.model(model.id).scalar(detail.node.address, cell, signal);
    return { place, text };
  });
  return (
    <>
      <strong class="mono">{value?.text ?? '…'}</strong>
      <span class="muted mono">{value?.place ?? place}</span>
    </>
  );
}

function legendOf({ step }: Signal, line: Line, samples: Sample[]): LegendEntry[] {
  const all = formatPlural(line.length, 'value');
  const label = step === 1 ? all : `${all}, drawn as the least and the greatest of every ${formatCount(step)}`;
  const faults = samples.some(({ value }) => value === undefined)
    ? [{ label: 'NaN or Inf', color: 'var(--error)' }]
    : [];
  return [{ label, color: COLOR }, ...faults];
}

interface Props {
  subject: Subject;
  line: Line;
  signal: Signal;
  range: Range;
  limits: Range;
  selected: number | undefined;
  onPick: (place: number) => void;
  onStep: (by: Point) => void;
}

export function SignalChart({ subject, line, signal, range, limits, selected, onPick, onStep }: Props): JSX.Element {
  const { detail } = subject;
  const samples = samplesOf(signal).filter(({ place }) => place < line.length);
  const bands = detail.tensor?.axes[axisAlong(line, detail) ?? -1]?.bands ?? [];
  const hit = (frame: Frame, pointer: Point): Hit | undefined => {
    const shown = samples.filter(({ place }) => frame.x.shows(place));
    const sample = nearest(shown, (each) => {
      const { x, y } = pointOf(each, frame);
      return SIDEWAYS_WEIGHT * Math.abs(x - pointer.x) + Math.abs(y - pointer.y);
    });
    return (
      sample && {
        at: pointOf(sample, frame),
        readout: <ExactValue subject={subject} cell={line.cellAt(sample.place)} />,
        pick: () => onPick(sample.place),
      }
    );
  };
  return (
    <>
      <Chart
        label="Signal"
        x={horizontalAxis(line, detail, range)}
        y={{ title: 'Value', range: rangeAround(samples.flatMap(({ value }) => value ?? [])) }}
        limits={limits}
        onZoom={(zoom) => setZoom(signalZoom, zoom)}
        onStep={onStep}
        draw={(frame) => (
          <>
            {drawBands(bands, frame)}
            {drawSamples(samples, signal.step, frame)}
            {selected !== undefined && drawSelected(selected, samples, frame)}
          </>
        )}
        annotate={(frame) => labelBands(bands, frame)}
        hit={hit}
      />
      <Legend entries={legendOf(signal, line, samples)} />
    </>
  );
}
