import type { JSX } from 'preact';
import { figureOf } from '../../api/figures';
import type { WhatIfRow } from '../../api/types';
import { schemeParam } from '../../context/scheme';
import { Chart, type Frame, type Hit } from '../../ui/chart/Chart';
import { Legend, type LegendEntry, strokeOf } from '../../ui/chart/Legend';
import { linePath, nearest, type Point } from '../../ui/chart/paths';
import { formatRange, parseRange, type Range, rangeAround } from '../../ui/chart/scale';
import { formatShare } from '../../ui/format';
import { Empty } from '../../ui/states';
import { frontierOf, type Trade } from './frontier';
import { bitsParam } from './schemes';

const limits: Range = [1, 9];
const reach = 24;
const labelHeight = 13;
const characterWidth = 6.2;

interface Mark extends Trade {
  row: WhatIfRow;
}

export function familyColor(rows: readonly WhatIfRow[], family: string): string {
  return strokeOf([...new Set(rows.map((row) => row.family))].indexOf(family)).color;
}

/** A scheme with no error, or none that is defined, has no place on a logarithmic axis. */
function marksOf(rows: readonly WhatIfRow[]): Mark[] {
  return rows.flatMap((row) => {
    const [bits, error] = [figureOf(row, 'bits_per_weight')?.value, figureOf(row, 'relf')?.value];
    return bits && error ? [{ row, bits, error }] : [];
  });
}

function placeOf({ x, y }: Frame, { bits, error }: Trade): Point {
  return { x: x.pixel(bits), y: y.pixel(error) };
}

function Readout({ row }: { row: WhatIfRow }): JSX.Element {
  const text = (id: string) => figureOf(row, id)?.text;
  return (
    <>
      <strong>{row.scheme}</strong>
      <span>{text('bits_per_weight')} bits</span>
      <span>
        relF {text('relf')}, p₀ {text('p0')}
      </span>
      {row.coverage < 1 && <span class="warning">of {formatShare(row.coverage)} of the weights</span>}
    </>
  );
}

/**
 * Names the frontier's marks on their left, or at the left edge, under them. A name gives way to any mark, and to
 * the names of schemes with less error.
 */
function Labels({ frame, frontier, marks }: { frame: Frame; frontier: Mark[]; marks: Mark[] }): JSX.Element {
  const dots = marks.map((mark) => placeOf(frame, mark));
  const placed: (Point & { name: string; width: number })[] = [];
  for (const mark of frontier.toReversed().filter(({ bits }) => frame.x.shows(bits))) {
    const { x, y } = placeOf(frame, mark);
    const width = characterWidth * mark.row.scheme.length;
    const left = x - width - 10;
    const isAtEdge = x - frame.x.from < width / 2;
    const place = isAtEdge ? { x: frame.x.from + 4, y: y + 17 } : { x: left, y: y + 4 };
    const label = { name: mark.row.scheme, width, ...place };
    const overlaps = (other: typeof label) =>
      Math.abs(other.y - label.y) < labelHeight && label.x < other.x + other.width && other.x < label.x + width;
    const covers = (dot: Point) =>
      dot.x > label.x && dot.x < label.x + width + 3 && Math.abs(dot.y - (label.y - 4)) < labelHeight / 2 + 2;
    if (label.x > frame.x.from && !placed.some(overlaps) && !dots.some(covers)) {
      placed.push(label);
    }
  }
  return (
    <g class="whatif-labels">
      {placed.map(({ name, width, x, y }) => (
        <text key={name} x={x + width} y={y} text-anchor="end">
          {name}
        </text>
      ))}
    </g>
  );
}

function legendOf(rows: readonly WhatIfRow[], marks: Mark[]): LegendEntry[] {
  const color = 'var(--text-faint)';
  const entries: LegendEntry[] = [...new Set(rows.map(({ family }) => family))].map((label) => {
    return { label, color: familyColor(rows, label), shape: 'area' };
  });
  entries.push({ label: 'frontier', color, dash: '4 3', tip: 'No scheme has less error in as few bits.' });
  if (marks.some(({ row }) => row.coverage < 1)) {
    entries.push({ label: 'some tensors', color, shape: 'ring', tip: 'The scheme cannot take all the weights.' });
  }
  return entries;
}

/** Each scheme's error against its room. */
export function ErrorChart({ rows, chosen }: { rows: readonly WhatIfRow[]; chosen: WhatIfRow }): JSX.Element {
  const marks = marksOf(rows);
  if (marks.length === 0) {
    return <Empty title="No scheme has an error to plot" />;
  }
  const frontier = frontierOf(marks.filter(({ row }) => row.coverage === 1));
  const selected = marks.filter(({ row }) => row === chosen);
  const reachOfBits: Range = [limits[0], Math.max(limits[1], ...marks.map(({ bits }) => bits + 0.5))];
  const [least, most] = rangeAround(
    marks.map(({ error }) => error),
    true,
  );

  const draw = (frame: Frame) => (
    <>
      <path class="chart-line whatif-frontier" d={linePath(frontier.map((mark) => placeOf(frame, mark)))} />
      {marks.map((mark) => {
        const { x, y } = placeOf(frame, mark);
        const { scheme, family, coverage } = mark.row;
        const kind = coverage < 1 ? 'chart-ring' : 'whatif-dot';
        return <circle key={scheme} class={kind} style={{ color: familyColor(rows, family) }} cx={x} cy={y} r={3.5} />;
      })}
      {selected.map((mark) => {
        const { x, y } = placeOf(frame, mark);
        return <circle key="chosen" class="chart-selected" cx={x} cy={y} r={6.5} />;
      })}
    </>
  );
  const hit = (frame: Frame, pointer: Point): Hit | undefined => {
    const distance = (mark: Mark) => Math.hypot(placeOf(frame, mark).x - pointer.x, placeOf(frame, mark).y - pointer.y);
    const mark = nearest(marks, distance, reach);
    const pick = () => schemeParam.set(mark?.row.scheme);
    return mark && { at: placeOf(frame, mark), readout: <Readout row={mark.row} />, pick };
  };
  const step = ({ x, y }: Point) => schemeParam.set((rows[rows.indexOf(chosen) + x + y] ?? chosen).scheme);
  return (
    <>
      <Chart
        label="Error against bits per weight"
        x={{ title: 'bits per weight', range: parseRange(bitsParam.value) ?? reachOfBits }}
        y={{ title: 'relF', range: [least / 1.3, most], log: true }}
        limits={reachOfBits}
        onZoom={(range) => bitsParam.set(range && formatRange(range))}
        onStep={step}
        draw={draw}
        annotate={(frame) => <Labels frame={frame} frontier={frontier} marks={marks} />}
        hit={hit}
      />
      <Legend entries={legendOf(rows, marks)} />
    </>
  );
}
