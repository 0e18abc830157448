import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { AnalysisApi, floatsOf } from '../../api/analysis';
import { useAnswer } from '../../api/answer';
import { api } from '../../api/client';
import type { Similarity, SimilarityRequest, Unit } from '../../api/types';
import { inspection } from '../../context';
import { formatRegion } from '../../context/region';
import type { Subject } from '../../context/subject';
import { pixelRatio } from '../../ui/density';
import { formatValue } from '../../ui/format';
import { Switch } from '../../ui/Switch';
import { useSize } from '../../ui/size';
import { Loading, ProblemState } from '../../ui/states';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import { Caveats } from './Caveats';
import { currentPalette, freshContext, pixels } from './canvas';
import { comparedAddress, selectUnit } from './compared';
import { type Colouring, cellAt, formatScore, gridOf, paintGrid, rangeOf } from './grid';
import { RampLegend } from './RampLegend';
import { Readout } from './Readout';
import { useShownAddress } from './shown';

const ofParam = inspection.viewParam('compare', 'model');
const byParam = inspection.viewParam('compareBy', 'model');

const plurals = { head: 'Heads', expert: 'Experts', layer: 'Layers' };

const measures = [
  {
    value: 'subspaces',
    label: 'Subspaces',
    tip: 'How far the main directions that two units read and write overlap, whatever the order of their own dimensions.',
  },
  {
    value: 'weights',
    label: 'Weights',
    tip: 'The cosine of the flattened weights. It finds copies, and is near 0 for units that were trained apart.',
  },
] as const;

interface Pointed {
  a: number;
  b: number;
  /** Absent when it is a row of the list that is pointed at. */
  at?: { x: number; y: number };
}

function isSelected({ address, region }: Unit): boolean {
  const selection = inspection.selection.value;
  if (selection.kind === 'nothing' || selection.address !== address) {
    return false;
  }
  return !region || (selection.kind === 'region' && formatRegion(selection.region) === formatRegion(region));
}

interface MatrixProps {
  units: readonly Unit[];
  values: Float32Array;
  colouring: Colouring;
  pointed: Pointed | undefined;
  onPoint: (pointed: Pointed | undefined) => void;
  onPick: (place: number) => void;
}

function Matrix({ units, values, colouring, pointed, onPoint, onPick }: MatrixProps): JSX.Element {
  const room = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(room);
  const labels = useMemo(() => units.map(({ label }) => label), [units]);
  const grid = useMemo(() => gridOf(labels, size), [labels, size]);
  useLayoutEffect(() => {
    const context = freshContext(canvas.current, size);
    if (context) {
      paintGrid(context, grid, { labels, values }, colouring);
    }
  }, [grid, values, colouring, pixelRatio.value]);

  const point = ({ offsetX: x, offsetY: y }: MouseEvent): void => {
    const cell = cellAt(grid, x, y);
    onPoint(cell && { ...cell, at: { x, y } });
  };
  const value = pointed && values[pointed.a * grid.count + pointed.b];
  const { left, top, cell } = grid;
  const selected = units.findIndex(isSelected);
  return (
    <div class="analysis-room" ref={room}>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Similarity matrix"
        onPointerMove={point}
        onPointerLeave={() => onPoint(undefined)}
        onClick={({ offsetX, offsetY }) => onPick(cellAt(grid, offsetX, offsetY)?.a ?? -1)}
      />
      {selected >= 0 && (
        <div
          class="analysis-selected"
          style={pixels({ left, top: top + selected * cell, width: grid.count * cell, height: cell })}
        />
      )}
      {pointed && (
        <div
          class="analysis-outline"
          style={pixels({ left: left + pointed.b * cell, top: top + pointed.a * cell, width: cell, height: cell })}
        />
      )}
      {pointed?.at && value !== undefined && (
        <Readout {...pointed.at} room={size}>
          <strong class="number">
            {Number.isFinite(value) ? formatValue(value, 4) : 'undefined: one is all zeros'}
          </strong>
          <p>
            {labels[pointed.a]} and {labels[pointed.b]}
          </p>
          <p class="faint">Click to select {labels[pointed.a]}</p>
        </Readout>
      )}
    </div>
  );
}

function Result({ similarity, address }: { similarity: Similarity; address: string }): JSX.Element {
  const { units, nearest, rank, chance } = similarity;
  const [pointed, setPointed] = useState<Pointed>();
  const values = useMemo(() => floatsOf(similarity.values), [similarity]);
  const isSigned = rank === 0;
  const palette = currentPalette();
  const colouring = useMemo(
    () => ({ ramp: isSigned ? palette.signed : palette.magnitude, ...rangeOf(values, units.length, isSigned) }),
    [values, palette],
  );
  const { ramp, low, high } = colouring;
  const pick = (place: number) => void selectUnit(units[place], address);
  const link = (place: number): JSX.Element => (
    <button type="button" class="link" onClick={() => pick(place)}>
      {units[place]?.label}
    </button>
  );
  return (
    <div class="analysis-body">
      <Matrix
        units={units}
        values={values}
        colouring={colouring}
        pointed={pointed}
        onPoint={setPointed}
        onPick={pick}
      />
      <aside class="analysis-side">
        <RampLegend
          title={isSigned ? 'Cosine' : 'Overlap'}
          ramp={ramp}
          labels={[low, (low + high) / 2, high].map((end) => formatValue(end, 2))}
        />
        <p class="muted">
          {isSigned
            ? 'Of the flattened weights.'
            : `Of subspaces of dimension ${rank}: 1 if they are the same, and ${formatValue(chance, 2)} by chance.`}{' '}
          The diagonal is left out of the scale.
        </p>
        <p class="faint">From {similarity.roles.join(', ')}.</p>
        <h3 class="heading">Nearest pairs</h3>
        <table
          aria-label="Nearest pairs"
          onFocusOut={() => setPointed(undefined)}
          onPointerLeave={() => setPointed(undefined)}
        >
          <tbody>
            {nearest.map(({ a, b, value }) => (
              <tr key={`${a} ${b}`} onPointerEnter={() => setPointed({ a, b })} onFocusIn={() => setPointed({ a, b })}>
                <td>{link(a)}</td>
                <td>{link(b)}</td>
                <td class="number">{formatScore(value)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </aside>
    </div>
  );
}

function Comparison({ model, detail: { node, units: kinds = [] } }: Subject): JSX.Element {
  useShownAddress(node.address);
  const of: SimilarityRequest['of'] = kinds.find((kind) => kind === ofParam.value) ?? kinds.at(-1) ?? 'layer';
  const by = byParam.value === 'weights' ? 'weights' : 'subspaces';
  const filter = inspection.filter.value;
  const request = useRequest([model.id, node.address, of, by, filter], (confirmed, signal) =>
    new AnalysisApi(model.id, filter).similarity(node.address, { of, by, confirmed }, signal),
  );
  const similarity = request.value?.similarity;
  return (
    <div class="analysis">
      <div class="analysis-toolbar">
        <Switch
          label="Compare"
          options={kinds.map((kind) => ({ value: kind, label: plurals[kind] }))}
          value={of}
          onChange={ofParam.set}
        />
        <span class="muted">by</span>
        <Switch label="Measure" options={measures} value={by} onChange={byParam.set} />
        {comparedAddress.value && (
          <button
            type="button"
            class="link clipped"
            data-tip="Select it again"
            onClick={() => inspection.select(node.address)}
          >
            in {node.path || node.label}
          </button>
        )}
        {similarity && <Caveats of={similarity} />}
      </div>
      {similarity ? (
        <Result similarity={similarity} address={node.address} />
      ) : (
        <Waiting title={`Similarity of ${of}s`} request={request} />
      )}
    </div>
  );
}

/** The heads, experts or layers of the selection, each against each. */
export function SimilarityView({ model, detail }: Subject): JSX.Element {
  const address = comparedAddress.value ?? detail.node.address;
  // Asking for the selected node's too means that it is at hand when a click moves the selection on.
  const { value, problem, retry } = useAnswer([model.id, address], (signal) =>
    api.model(model.id).detail(address, signal),
  );
  if (problem) {
    return <ProblemState problem={problem} onRetry={retry} />;
  }
  return value ? <Comparison model={model} detail={value} /> : <Loading label="Finding the units" />;
}
