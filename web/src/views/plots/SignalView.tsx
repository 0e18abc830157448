import { batch } from '@preact/signals';
import type { JSX } from 'preact';
import { PlotApi } from '../../api/plot';
import type { Cell, Layout } from '../../api/types';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import type { Subject } from '../../context/subject';
import type { Point } from '../../ui/chart/paths';
import { parseRange, type Range } from '../../ui/chart/scale';
import { clamp } from '../../ui/clamp';
import { formatShape } from '../../ui/format';
import { PlaceField } from '../../ui/PlaceField';
import { Switch } from '../../ui/Switch';
import { Empty } from '../../ui/states';
import { ChoiceSwitch } from '../../widgets/ChoiceSwitch';
import { offers } from './commands';
import { useFollowing } from './following';
import { describeRegion, isOneLine, type Line, type LineKind, lineOf, regionThrough } from './line';
import { Plot } from './Plot';
import { DeltaChart, type LineProps, SignalChart } from './SignalChart';
import { chosenMatrix, deltaLines, lineParam, setZoom, signalZoom } from './settings';

/** About one for each pixel. A line of a usual length is drawn value by value. */
const BUCKETS = 1024;

const KINDS = [
  { value: 'all', label: 'All', tip: 'Every value, row after row.' },
  { value: 'row', label: 'Row' },
  { value: 'column', label: 'Column' },
] as const;

function selectedCell(): Cell | undefined {
  const selection = inspection.selection.value;
  return selection.kind === 'cell' ? selection.cell : undefined;
}

function chooseKind(kind: LineKind, line: Line, layout: Layout): void {
  batch(() => {
    signalZoom.set(undefined);
    lineParam.set(kind);
    const selection = inspection.selection.value;
    if (selection.kind === 'region' && (kind === 'row' || kind === 'column')) {
      inspection.selectRegion(regionThrough(kind, line.cellAt(0), layout));
    } else if (selection.kind === 'region') {
      void inspection.select(selection.address);
    }
  });
}

/** Moves a row or a column, and with it the selected cell if there is one. */
function moveLine(line: Line, layout: Layout, to: Partial<Cell>): void {
  const cell = selectedCell();
  if (cell) {
    inspection.selectCell({ ...cell, ...to }, { passing: true });
  } else if (line.kind === 'row' || line.kind === 'column') {
    inspection.selectRegion(regionThrough(line.kind, { ...line.cellAt(0), ...to }, layout), { passing: true });
  }
}

function selectPlace(line: Line, place: number, passing = false): void {
  // A cell alone would not say which way the line runs through it.
  lineParam.set(line.kind === 'box' ? 'row' : line.kind);
  inspection.selectCell(line.cellAt(place), { passing });
}

function step(line: Line, layout: Layout, [low, high]: Range, by: Point): void {
  const [cell, first] = [selectedCell(), line.cellAt(0)];
  if (by.x !== 0) {
    const place = clamp(cell ? line.placeOf(cell) + by.x : Math.ceil(low), 0, line.length - 1);
    selectPlace(line, place, true);
    if (place < low || place > high) {
      setZoom(signalZoom, [place - (high - low) / 2, place + (high - low) / 2]);
    }
  } else if (line.kind === 'row') {
    moveLine(line, layout, { row: clamp(first.row + by.y, 0, layout.rows - 1) });
  } else if (line.kind === 'column') {
    moveLine(line, layout, { col: clamp(first.col + by.y, 0, layout.cols - 1) });
  }
}

function LineTools({ line, layout }: { line: Line; layout: Layout }): JSX.Element {
  const first = line.cellAt(0);
  const field = (label: string, key: keyof Cell, count: number) => (
    <PlaceField
      label={label}
      value={first[key]}
      count={count}
      onChange={(to) => moveLine(line, layout, { [key]: to })}
    />
  );
  useOffer(offers.allValues, () => chooseKind('all', line, layout));
  useOffer(offers.row, () => chooseKind('row', line, layout));
  useOffer(offers.column, () => chooseKind('column', line, layout));
  const isStraight = line.kind === 'row' || line.kind === 'column';
  return (
    <>
      <Switch<LineKind>
        label="Line"
        options={KINDS}
        value={line.kind}
        onChange={(kind) => chooseKind(kind, line, layout)}
      />
      {isStraight && layout.matrices > 1 && field('Matrix', 'matrix', layout.matrices)}
      {line.kind === 'row' && field('Row', 'row', layout.rows)}
      {line.kind === 'column' && field('Column', 'col', layout.cols)}
      {line.kind === 'box' && line.region && <span>Only {describeRegion(line.region, layout)}</span>}
    </>
  );
}

function LineSignal({ model, detail, layout }: Subject & { layout: Layout }): JSX.Element {
  const line = lineOf(inspection.selection.value, layout, lineParam.value, chosenMatrix(layout.matrices));
  // A spike at either end must not hide under the frame.
  const margin = Math.max(0.5, line.length / 200);
  const limits: Range = [-margin, line.length - 1 + margin];
  const zoom = parseRange(signalZoom.value);
  const range = zoom && zoom[0] < limits[1] && zoom[1] > limits[0] ? zoom : limits;
  const start = Math.max(0, Math.floor(range[0]));
  const change = detail.tensor?.change;
  const addresses = [detail.node.address, ...(change && deltaLines.value === 'sides' ? [change.a, change.b] : [])];
  const answer = useFollowing(
    [model.id, addresses.join(), JSON.stringify(line.region)],
    { region: line.region, start, count: Math.min(Math.ceil(range[1]) + 1, line.length) - start, buckets: BUCKETS },
    (request, signal) =>
      Promise.all(addresses.map((address) => new PlotApi(model.id, address).signal(request, signal))),
  );
  const cell = selectedCell();
  const tools = (
    <>
      {!isOneLine(layout) && <LineTools line={line} layout={layout} />}
      {change && <ChoiceSwitch choice={deltaLines} />}
    </>
  );
  const props: LineProps = {
    subject: { model, detail },
    line,
    range,
    limits,
    selected: cell && line.placeOf(cell),
    onPick: (place) => selectPlace(line, place),
    onStep: (by) => step(line, layout, range, by),
  };
  return (
    <Plot answer={answer} busy={answer.busy} waiting="Reading the values" tools={tools}>
      {([signal, ...sides]) =>
        signal &&
        (change ? <DeltaChart {...props} signal={signal} sides={sides} /> : <SignalChart {...props} signal={signal} />)
      }
    </Plot>
  );
}

/** The values of a vector, a row, a column or a whole tensor, in their order. */
export function SignalView({ model, detail }: Subject): JSX.Element {
  if (!detail.tensor || detail.node.shape.includes(0)) {
    return (
      <Empty title="This tensor holds no values">
        <p>Its shape is {formatShape(detail.node.shape)}.</p>
      </Empty>
    );
  }
  return <LineSignal model={model} detail={detail} layout={detail.tensor.layout} />;
}
