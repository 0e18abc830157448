import type { ComponentChildren, JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Band, Cell, Detail, Signal } from '../../api/types';
import { sidesOfScalar } from '../../context/change';
import { indexOfCell } from '../../context/spot';
import type { Subject } from '../../context/subject';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { Legend, type LegendEntry } from '../../ui/chart/Legend';
import { nearest, type Point } from '../../ui/chart/paths';
import { type Axis, type Range, rangeAround, roundTicks } from '../../ui/chart/scale';
import { formatCount, formatPlural } from '../../ui/format';
import { ChangeLine } from '../../widgets/ChangeLine';
import { sideNames } from '../change';
import { isOneLine, type Line } from './line';
import { drawFaults, drawLine, drawStems, drawZero, pointOf, type Sample, samplesOf } from './samples';
import { setZoom, signalZoom } from './settings';

const COLOR = 'var(--series-1)';
const SIDE_COLORS = { a: 'var(--data-size)', b: 'var(--series-2)' };
/** The bounds of heads are drawn once they lie so many pixels apart. */
const UNITS_APART = 14;
/** Room for any number on the vertical axis, so that the plots of a change and of its sides line up. */
const GUTTER = 84;
/** A pixel sideways counts as so many upward, so that the pointer picks by place first, yet snaps to a spike. */
const SIDEWAYS_WEIGHT = 4;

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
    const scalar = await api.model(model.id).scalar(detail.node.address, cell, signal);
    return { place, text: scalar.text, sides: sidesOfScalar(scalar) };
  });
  return (
    <>
      {value?.sides ? (
        <ChangeLine sides={value.sides} change={value.text} />
      ) : (
        <strong class="mono">{value?.text ?? '…'}</strong>
      )}
      <span class="muted mono">{value?.place ?? place}</span>
    </>
  );
}

function describeSamples({ step }: Signal, line: Line): string {
  const all = formatPlural(line.length, 'value');
  return step === 1 ? all : `${all}, drawn as the least and the greatest of every ${formatCount(step)}`;
}

function faultEntries(samples: readonly Sample[]): LegendEntry[] {
  const hasFaults = samples.some(({ value }) => value === undefined);
  return hasFaults ? [{ label: 'NaN or Inf', color: 'var(--fault, var(--error))' }] : [];
}

/** A line's place in its tensor and on the screen, and what the user may do with it. */
export interface LineProps {
  subject: Subject;
  line: Line;
  range: Range;
  limits: Range;
  selected: number | undefined;
  onPick: (place: number) => void;
  onStep: (by: Point) => void;
}

interface SamplesProps extends LineProps {
  label: string;
  /** Names the vertical axis. */
  title: string;
  samples: Sample[];
  /** The vertical axis spans these as well as the samples. */
  spanned?: number[];
  draw: (frame: Frame) => ComponentChildren;
}

function SamplesChart(props: SamplesProps): JSX.Element {
  const { subject, line, range, limits, selected, onPick, onStep, label, title, samples, spanned = [], draw } = props;
  const { detail } = subject;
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
    <Chart
      label={label}
      x={horizontalAxis(line, detail, range)}
      y={{ title, range: rangeAround([...spanned, ...samples.flatMap(({ value }) => value ?? [])]) }}
      gutter={detail.tensor?.change && GUTTER}
      limits={limits}
      onZoom={(zoom) => setZoom(signalZoom, zoom)}
      onStep={onStep}
      draw={(frame) => (
        <>
          {drawBands(bands, frame)}
          {drawZero(frame)}
          {drawFaults(samples, frame)}
          {draw(frame)}
          {selected !== undefined && drawSelected(selected, samples, frame)}
        </>
      )}
      annotate={(frame) => labelBands(bands, frame)}
      hit={hit}
    />
  );
}

function samplesOn(line: Line, signal: Signal): Sample[] {
  return samplesOf(signal).filter(({ place }) => place < line.length);
}

export function SignalChart({ signal, ...props }: LineProps & { signal: Signal }): JSX.Element {
  const samples = samplesOn(props.line, signal);
  const draw = (frame: Frame) => drawLine(samples, signal.step, COLOR, frame);
  return (
    <>
      <SamplesChart {...props} label="Signal" title="Value" samples={samples} draw={draw} />
      <Legend entries={[{ label: describeSamples(signal, props.line), color: COLOR }, ...faultEntries(samples)]} />
    </>
  );
}

function SidesChart({ a, b, ...props }: LineProps & { a: Signal; b: Signal }): JSX.Element {
  const [before, after] = [samplesOn(props.line, a), samplesOn(props.line, b)];
  // A is the wider line, so that it still shows where B lies right on it.
  const draw = (frame: Frame) => (
    <>
      {drawLine(before, a.step, SIDE_COLORS.a, frame, 1.5)}
      {drawLine(after, b.step, SIDE_COLORS.b, frame)}
    </>
  );
  return <SamplesChart {...props} label="A and B" title="A and B" samples={[...after, ...before]} draw={draw} />;
}

/** The Delta plot: a line's change, beneath its values in A and in B if those are given. */
export function DeltaChart({ signal, sides, ...props }: LineProps & { signal: Signal; sides: Signal[] }): JSX.Element {
  const samples = samplesOn(props.line, signal);
  const [a, b] = sides;
  const [nameA, nameB] = sideNames.value;
  const sideEntries = [
    { label: `A: ${nameA}`, color: SIDE_COLORS.a },
    { label: `B: ${nameB}`, color: SIDE_COLORS.b },
  ];
  const isUnchanged = samples.every(({ value }) => value === 0);
  const draw = (frame: Frame) => drawStems(samples, signal.step, frame);
  return (
    <div class="plot-of-change">
      {a && b && <SidesChart {...props} a={a} b={b} />}
      <SamplesChart {...props} label="Delta plot" title="Δ = B − A" samples={samples} spanned={[0]} draw={draw} />
      <Legend
        entries={[
          ...(a && b ? sideEntries : []),
          { label: 'Up', color: 'var(--change-up)' },
          { label: 'Down', color: 'var(--change-down)' },
          ...faultEntries(samples),
        ]}
      />
      <div class="plot-footer">
        {isUnchanged && <strong>Nothing in view changed.</strong>}
        <span class="muted">{describeSamples(signal, props.line)}</span>
      </div>
    </div>
  );
}
