import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { AnalysisApi, floatsOf } from '../../api/analysis';
import { useAnswer } from '../../api/answer';
import { fetchTokens } from '../../api/region';
import type { Components } from '../../api/types';
import { commands } from '../../commands';
import { inspection } from '../../context';
import { selectedMatrix } from '../../context/matrix';
import type { Subject } from '../../context/subject';
import { pixelRatio } from '../../ui/density';
import { formatCount, formatShare, formatValue } from '../../ui/format';
import { Meter } from '../../ui/Meter';
import { useSize } from '../../ui/size';
import { Empty } from '../../ui/states';
import { theme } from '../../ui/theme';
import { useRequest, Waiting } from '../../widgets/OnRequest';
import type { Ramp } from '../heatmap/color/colors';
import { Caveats } from './Caveats';
import { currentPalette, freshContext, pixels } from './canvas';
import { RampLegend } from './RampLegend';
import { Readout } from './Readout';
import { type Extent, extentOf, Scatter } from './scatter';

const axesParam = inspection.viewParam('components');
const mostLabels = 30;
const mostComponents = 8;
const restMilliseconds = 120;

/** The extent that the user has zoomed or panned to. */
const moved = signal<Extent | undefined>(undefined);

commands.register({
  id: 'components.fit',
  title: 'Fit all the points',
  group: 'Analysis',
  key: 'F',
  enabled: () => moved.value !== undefined,
  run: () => {
    moved.value = undefined;
  },
});

/** The two components, from 0. The URL counts them from 1. */
function chosenAxes(available: number): [number, number] {
  const [x = 0, y = 1] = (axesParam.value?.split(',') ?? []).map((number) => Number(number) - 1);
  const exists = (axis: number): boolean => Number.isInteger(axis) && axis >= 0 && axis < available;
  return exists(x) && exists(y) ? [x, y] : [0, 1];
}

/** Leaves out the end of the ramp that is lost against the background. */
function rowRamp(): Ramp {
  const { magnitude } = currentPalette();
  return theme.value === 'dark' ? magnitude.slice(2) : magnitude.slice(0, -2);
}

function selectedRow(): number | undefined {
  const selection = inspection.selection.value;
  if (selection.kind === 'region') {
    return selection.region.rows === 1 ? selection.region.row : undefined;
  }
  return selection.kind === 'cell' ? selection.cell.row : undefined;
}

/** The tokens of some rows, asked for once the rows have stopped changing. */
function useTokens({ model, detail }: Subject, rows: number[], delay: number): Map<number, string> {
  const ask = async (signal: AbortSignal): Promise<Map<number, string>> => {
    await new Promise((resolve) => setTimeout(resolve, delay));
    const found = await Promise.all(
      rows.map((first) => fetchTokens(model.id, detail.node.address, { first, count: 1 }, signal)),
    );
    return new Map(found.flatMap(({ tokens }) => tokens.map(({ id, text }) => [id, text] as const)));
  };
  const hasTokens = detail.tensor?.tokens === 'rows';
  return useAnswer([detail.node.address, rows.join()], hasTokens ? ask : undefined).value ?? new Map();
}

interface PointsProps extends Subject {
  components: Components;
  titles: [string, string];
}

function Points({ components, titles, ...subject }: PointsProps): JSX.Element {
  const room = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(room);
  const points = useMemo(() => floatsOf(components.points), [components]);
  const fitted = useMemo(() => extentOf(points), [points]);
  const extent = moved.value ?? fitted;
  const scatter = useMemo(() => new Scatter(points, extent, size), [points, extent, size]);
  const ramp = useMemo(rowRamp, [theme.value]);
  useEffect(() => () => commands.get('components.fit')?.run(), [points]);
  useLayoutEffect(() => {
    const context = freshContext(canvas.current, size);
    if (context) {
      scatter.paint(context, ramp, titles);
    }
  }, [scatter, ramp, pixelRatio.value, ...titles]);

  const [pointed, setPointed] = useState<number>();
  const travelled = useRef(0);
  const move = (event: PointerEvent): void => {
    if (event.buttons === 1) {
      travelled.current += Math.hypot(event.movementX, event.movementY);
      moved.value = scatter.dragged(event.movementX, event.movementY);
    } else {
      travelled.current = 0;
      setPointed(scatter.rowNear(event.offsetX, event.offsetY));
    }
  };
  const select = ({ offsetX, offsetY }: MouseEvent): void => {
    const row = scatter.rowNear(offsetX, offsetY);
    if (row !== undefined && travelled.current < 4) {
      const cols = subject.detail.tensor?.layout.cols ?? 1;
      inspection.selectRegion({ matrix: selectedMatrix(), row, col: 0, rows: 1, cols });
    }
  };
  const zoom = (event: WheelEvent): void => {
    event.preventDefault();
    moved.value = scatter.zoomed(2 ** (-event.deltaY / 400), event.offsetX, event.offsetY);
  };

  const landmarks = useMemo(() => scatter.landmarks(mostLabels), [scatter]);
  const labels = useTokens(subject, landmarks, restMilliseconds);
  const token = useTokens(subject, pointed === undefined ? [] : [pointed], 0).get(pointed ?? -1);
  const pointedAt = pointed === undefined ? undefined : scatter.place(pointed);
  const selectedAt = scatter.place(selectedRow() ?? -1);
  return (
    <div class="analysis-room" ref={room}>
      <canvas
        ref={canvas}
        role="img"
        aria-label="Rows on two principal components"
        onPointerMove={move}
        onPointerLeave={() => setPointed(undefined)}
        onClick={select}
        onWheel={zoom}
      />
      {landmarks.map((row) => {
        const at = scatter.place(row);
        const text = subject.detail.tensor?.tokens === 'rows' ? labels.get(row) : String(row);
        return (
          at &&
          text && (
            <span key={row} class="analysis-label" style={pixels({ left: at.x, top: at.y })}>
              {text}
            </span>
          )
        );
      })}
      {selectedAt && <div class="analysis-ring selected" style={pixels({ left: selectedAt.x, top: selectedAt.y })} />}
      {pointedAt && <div class="analysis-ring" style={pixels({ left: pointedAt.x, top: pointedAt.y })} />}
      {pointed !== undefined && pointedAt && (
        <Readout {...pointedAt} room={size}>
          <strong>
            row {formatCount(pointed)} {token !== undefined && `“${token}”`}
          </strong>
          <p class="number">
            {scatter
              .coordinates(pointed)
              .map((value) => formatValue(value, 5))
              .join(', ')}
          </p>
        </Readout>
      )}
    </div>
  );
}

function Variances({ explained, x, y }: { explained: number[]; x: number; y: number }): JSX.Element {
  const choice = (axis: 'x' | 'y', place: number): JSX.Element => {
    // Taking the other axis's component swaps the two.
    const other = (own: number, kept: number): number => (kept === place ? own : kept);
    const next = axis === 'x' ? [place, other(x, y)] : [other(y, x), place];
    return (
      <button
        type="button"
        aria-label={`Component ${place + 1} on ${axis}`}
        aria-pressed={place === (axis === 'x' ? x : y)}
        onClick={() => axesParam.set(next.map((each) => each + 1).join())}
      >
        {axis}
      </button>
    );
  };
  return (
    <div class="analysis-variances">
      <h3 class="heading">Share of the variance</h3>
      {explained.map((share, place) => (
        <div key={place}>
          <span class="number muted">{place + 1}</span>
          <Meter share={share / (explained[0] ?? 1)} />
          <span class="number">{formatShare(share)}</span>
          <span class="switch">
            {choice('x', place)}
            {choice('y', place)}
          </span>
        </div>
      ))}
    </div>
  );
}

/** Each row of a matrix as a point, along two of the directions in which the rows vary most. */
export function ComponentsView({ model, detail }: Subject): JSX.Element {
  const { rows = 0, cols = 0, matrices = 1 } = detail.tensor?.layout ?? {};
  const [x, y] = chosenAxes(Math.min(rows, cols, mostComponents));
  const matrix = selectedMatrix();
  const request = useRequest([model.id, detail.node.address, matrix, x, y], (confirmed, signal) =>
    new AnalysisApi(model.id).components(detail.node.address, { matrix, x, y, confirmed }, signal),
  );
  const components = request.value?.components;
  if (!components) {
    return <Waiting title="Principal components" request={request} />;
  }
  const { explained } = components;
  if (explained.length === 0) {
    return (
      <Empty title="These rows have no principal components">
        <p>They are all the same{components.nonFinite > 0 && ', with NaN and Inf taken as 0'}.</p>
      </Empty>
    );
  }
  const title = (axis: number): string => `Component ${axis + 1}, ${formatShare(explained[axis] ?? 0)} of the variance`;
  return (
    <div class="analysis">
      <div class="analysis-body">
        <Points model={model} detail={detail} components={components} titles={[title(x), title(y)]} />
        <aside class="analysis-side">
          <Variances explained={explained} x={x} y={y} />
          <RampLegend title="Row" ramp={rowRamp()} labels={['0', formatCount(rows - 1)]} />
          <p class="muted">
            Each point is a row{matrices > 1 && ` of matrix ${matrix}`}, less the mean of all rows. Click one to select
            it.
          </p>
          <p class="faint">Scroll to zoom, drag to pan, F to fit.</p>
          <Caveats of={components} />
        </aside>
      </div>
    </div>
  );
}
