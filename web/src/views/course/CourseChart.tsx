import type { JSX } from 'preact';
import type { Course, Gauge } from '../../api/types';
import { colorAt } from '../../space/gauge/colors';
import { look } from '../../space/look';
import { Chart, type ChartProps, type Frame, type Hit } from '../../ui/chart/Chart';
import { dotsPath, linePath, nearest, type Point } from '../../ui/chart/paths';
import { type Axis, rangeAround } from '../../ui/chart/scale';
import { clamp } from '../../ui/clamp';
import { formatCount, formatValue } from '../../ui/format';
import { type Reading, visit } from './points';

const REACH = 40;
/** The height of the strip at the top that marks steps with NaN or Inf. */
const STRIP = 8;
const MAGNITUDE: Gauge = { metric: '', signed: false, meaning: '', ticks: [] };

export interface Drawing {
  course: Course;
  rows: (Reading | undefined)[][];
  readings: Reading[];
  /** The figure's name. */
  figure: string;
  log: boolean;
  /** The open step, and the address of the selected capture. */
  step: number;
  selected: string;
}

/** The dark end of the ramp would vanish in the ground. */
export function layerColor(row: number, rows: number): string {
  return rows === 1 ? 'var(--series-1)' : colorAt(MAGNITUDE, 0.3 + (0.65 * row) / (rows - 1));
}

/** The colours of the map, between the least and the greatest figure. */
export function shadingOf({ readings, figure, log }: Drawing): { gauge: Gauge; shade: (value: number) => number } {
  const straighten = log ? Math.log : Number;
  const values = readings.flatMap(({ value }) =>
    value === undefined || (log && value === 0) ? [] : straighten(value),
  );
  const low = values.reduce((least, value) => Math.min(least, value), values[0] ?? 0);
  const width = values.reduce((most, value) => Math.max(most, value), low) - low;
  const ticks = [0, 0.5, 1].map((at) => ({ at, text: formatValue((log ? Math.exp : Number)(low + at * width), 2) }));
  const shade = (value: number) => (width > 0 ? clamp((straighten(value) - low) / width, 0, 1) : 0.5);
  return { gauge: { ...MAGNITUDE, metric: 'course', meaning: figure, ticks }, shade };
}

function hitOf(reading: Reading, at: Point, { course, figure }: Drawing): Hit {
  const { line, span, value, step, nonFinite } = reading;
  const readout = (
    <>
      <strong>{value === undefined ? 'No finite value' : `${figure} ${formatValue(value)}`}</strong>
      <span>
        Step {formatCount(step)}, {line.label}
      </span>
      <span class="mono muted">{course.role}</span>
      {span.last > span.first && (
        <span class="muted">
          The greatest of steps {formatCount(span.first)}–{formatCount(span.last)}
        </span>
      )}
      {nonFinite !== undefined && <span class="warning">NaN or Inf in step {formatCount(nonFinite)}</span>}
    </>
  );
  return { at, readout, pick: () => void visit(reading) };
}

/** The pixels across that each span covers: up to where the next begins. */
function columnsOf({ spans }: Course, { x }: Frame): Map<number, [left: number, width: number]> {
  return new Map(
    spans.map(({ first, last }, place) => {
      const left = x.pixel(first - 0.5);
      return [first, [left, Math.max(x.pixel((spans[place + 1]?.first ?? last + 1) - 0.5) - left, 1)]];
    }),
  );
}

function OpenStep({ step, frame: { x, y } }: { step: number; frame: Frame }): JSX.Element {
  return <path class="chart-selected" style={{ strokeWidth: 1.5 }} d={`M${x.pixel(step)} ${y.to}V${y.from}`} />;
}

function pixelOf({ value, step }: Reading, { x, y }: Frame): Point {
  return { x: x.pixel(step), y: value === undefined ? y.to + STRIP / 2 : y.pixel(value) };
}

function drawLines({ course, rows, readings, step, selected }: Drawing, frame: Frame): JSX.Element {
  const { y } = frame;
  const faulty = new Set(readings.flatMap(({ nonFinite, span }) => (nonFinite === undefined ? [] : span.first)));
  const columns = [...columnsOf(course, frame)].filter(([first]) => faulty.has(first));
  const boxes = (height: number) => columns.map(([, [left, width]]) => `M${left} ${y.to}h${width}v${height}H${left}Z`);
  return (
    <>
      <g fill={look.value.nonFinite} data-non-finite={columns.length}>
        <path d={boxes(y.from - y.to).join('')} opacity={0.1} />
        <path d={boxes(STRIP).join('')} />
      </g>
      <OpenStep step={step} frame={frame} />
      {rows.map((row, place) => {
        const line = course.lines[place];
        const points = row.map((each) =>
          each && y.shows(each.value ?? Number.NaN) ? pixelOf(each, frame) : undefined,
        );
        const isAlone = (k: number) => row.length <= 64 || (!points[k - 1] && !points[k + 1]);
        const dots = points.flatMap((point, k) => (point && isAlone(k) ? point : []));
        const strokeWidth = line?.address === selected ? 3 : 1.5;
        return (
          <g key={line?.address} style={{ color: layerColor(place, rows.length) }} data-role={line?.label}>
            <path class="chart-line" style={{ strokeWidth }} d={linePath(points)} />
            <path class="chart-dots" style={{ strokeWidth: strokeWidth + 2 }} d={dotsPath(dots)} />
          </g>
        );
      })}
    </>
  );
}

function linesOf(drawing: Drawing): Pick<ChartProps, 'y' | 'draw' | 'hit'> {
  const { readings, figure, log, course } = drawing;
  const [low, high] = rangeAround(
    readings.flatMap(({ value }) => value ?? []),
    log,
  );
  return {
    y: { title: `${figure} of ${course.role}`, range: [Math.max(low, 0), high], log },
    draw: (frame) => drawLines(drawing, frame),
    hit: (frame, pointer) => {
      const distance = (each: Reading) => {
        const { x, y } = pixelOf(each, frame);
        return Math.hypot(x - pointer.x, y - pointer.y);
      };
      const found = nearest(readings, distance, REACH);
      return found && hitOf(found, pixelOf(found, frame), drawing);
    },
  };
}

/** Cells of one colour make one path, since there may be tens of thousands. */
function drawMap(drawing: Drawing, frame: Frame): JSX.Element {
  const { shade } = shadingOf(drawing);
  const columns = columnsOf(drawing.course, frame);
  const paths = new Map<string, string>();
  for (const { row, span, value = 0, nonFinite } of drawing.readings) {
    const color =
      nonFinite === undefined ? colorAt(MAGNITUDE, Math.round(63 * shade(value)) / 63) : look.value.nonFinite;
    const [left, width] = columns.get(span.first) ?? [0, 0];
    const cell = `M${left} ${frame.y.pixel(row - 0.5)}h${width}V${frame.y.pixel(row + 0.5)}H${left}Z`;
    paths.set(color, (paths.get(color) ?? '') + cell);
  }
  return (
    <>
      {[...paths].map(([color, path]) => (
        <path
          key={color}
          fill={color}
          opacity={color === look.value.nonFinite ? 0.6 : 1}
          d={path}
          shape-rendering="crispEdges"
        />
      ))}
      <OpenStep step={drawing.step} frame={frame} />
    </>
  );
}

function mapOf(drawing: Drawing): Pick<ChartProps, 'y' | 'draw' | 'hit'> {
  const { lines, spans, role } = drawing.course;
  const ticks = (room: number) => {
    const stride = Math.ceil(lines.length / room / 2);
    return lines.flatMap(({ label }, value) => (value % stride === 0 ? [{ value, label }] : []));
  };
  return {
    y: { title: role, range: [-0.5, lines.length - 0.5], whole: true, ticks },
    draw: (frame) => drawMap(drawing, frame),
    hit: ({ x, y }, pointer) => {
      const row = Math.round(y.value(pointer.y));
      const found = drawing.rows[row]?.[spans.findLastIndex(({ first }) => first - 0.5 <= x.value(pointer.x))];
      return found && hitOf(found, { x: x.pixel(found.step), y: y.pixel(row) }, drawing);
    },
  };
}

type Props = Pick<ChartProps, 'limits' | 'onZoom' | 'onStep'> & {
  drawing: Drawing;
  range: Axis['range'];
  isMap: boolean;
};

export function CourseChart({ drawing, range, isMap, ...chart }: Props): JSX.Element {
  const x: Axis = { title: 'Step', range, whole: true };
  return <Chart label="Profile over steps" x={x} {...chart} {...(isMap ? mapOf(drawing) : linesOf(drawing))} />;
}
