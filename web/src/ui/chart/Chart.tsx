import './chart.css';
import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Axes, VERTICAL_TICKS_APART, VerticalAxis, widthOfAxis } from './Axes';
import { useGestures } from './gestures';
import type { Point } from './paths';
import { type Axis, type Range, Scale } from './scale';

const MARGIN = { top: 22, right: 24, bottom: 42 };

export interface Frame {
  x: Scale;
  y: Scale;
  /** The second vertical axis, or without one the first. */
  right: Scale;
}

/** What lies under the pointer. */
export interface Hit {
  /** The pixel that is pointed out. */
  at: Point;
  readout: ComponentChildren;
  pick?: () => void;
}

export interface ChartProps {
  label: string;
  x: Axis;
  y: Axis;
  right?: Axis;
  /** The least room for the vertical axis, so that charts one above the other line up. */
  gutter?: number;
  /** How far the horizontal axis can be moved. */
  limits: Range;
  /** Gets no range when the whole plot is wanted again. */
  onZoom: (range: Range | undefined) => void;
  onBrush?: (range: Range) => void;
  /** Gets the arrow keys. */
  onStep?: (by: Point) => void;
  brush?: readonly Range[];
  /** Draws the data, which is cut to the frame. */
  draw: (frame: Frame) => ComponentChildren;
  /** Draws labels, which may stand in the margins. */
  annotate?: (frame: Frame) => ComponentChildren;
  hit: (frame: Frame, pointer: Point) => Hit | undefined;
}

export interface ChartControls {
  zoomBy: (factor: number) => void;
  /** Moves by a share of the width. */
  panBy: (share: number) => void;
  fit: () => void;
  step: (by: Point) => void;
}

/** The chart on screen, which commands act on. */
export const activeChart = signal<{ current: ChartControls } | undefined>(undefined);

function frameOf({ x, y, right, gutter = 0 }: ChartProps, size: Point): Frame {
  const upright = (axis: Axis) => new Scale(axis, size.y - MARGIN.bottom, MARGIN.top);
  const widthOf = (axis: Axis) => Math.round(widthOfAxis(upright(axis).ticks(VERTICAL_TICKS_APART)));
  const end = size.x - (right ? widthOf(right) : MARGIN.right);
  return { x: new Scale(x, Math.max(widthOf(y), gutter), end), y: upright(y), right: upright(right ?? y) };
}

function isTooNarrow([low, high]: Range, axis: Axis): boolean {
  return high - low < (axis.whole ? 3 : 1e-9 * Math.max(-low, high, 1e-290));
}

function Readout({ hit: { at, readout }, size }: { hit: Hit; size: Point }): JSX.Element {
  const beyond = (pixels: number) => `${pixels + 14}px`;
  const across = at.x < size.x / 2 ? { left: beyond(at.x) } : { right: beyond(size.x - at.x) };
  const down = at.y < size.y / 2 ? { top: beyond(at.y) } : { bottom: beyond(size.y - at.y) };
  return (
    <div class="chart-readout number" role="status" style={{ ...across, ...down }}>
      {readout}
    </div>
  );
}

function SizedChart({ chart, size }: { chart: ChartProps; size: Point }): JSX.Element {
  const clip = useId();
  // The pointer moves far more often than the data changes.
  const [frame, picture, labels] = useMemo(() => {
    const frame = frameOf(chart, size);
    return [frame, chart.draw(frame), chart.annotate?.(frame)] as const;
  }, [chart, size]);
  const { x, y } = frame;
  const hitAt = (point: Point | undefined) => {
    const isInside = point && point.x >= x.from && point.x <= x.to && point.y >= y.to && point.y <= y.from;
    return isInside ? chart.hit(frame, point) : undefined;
  };
  const move = (range: Range) => {
    if (!isTooNarrow(range, chart.x)) {
      chart.onZoom(x.confine(range, chart.limits));
    }
  };
  const click = (point: Point) => hitAt(point)?.pick?.();
  const { pointer, marking, handlers } = useGestures(x, { move, click, brush: chart.onBrush });
  useAsActiveChart({
    zoomBy: (factor) => move(x.zoomed(factor)),
    panBy: (share) => move(x.dragged(-share * (x.to - x.from))),
    fit: () => chart.onZoom(undefined),
    step: (by) => chart.onStep?.(by),
  });

  const hit = hitAt(pointer);
  const boxOf = ([low, high]: Range) => {
    return { x: x.pixel(low), y: y.to, width: Math.max(1, x.pixel(high) - x.pixel(low)), height: y.from - y.to };
  };
  return (
    <>
      <svg role="img" aria-label={chart.label} class={hit?.pick && 'picks'} {...handlers}>
        <clipPath id={clip}>
          <rect {...boxOf(chart.x.range)} />
        </clipPath>
        <Axes x={x} y={y} />
        {chart.right && <VerticalAxis scale={frame.right} labelsAt={x.to + 7} titleAt={size.x - 12} />}
        <g clip-path={`url(#${clip})`}>
          {picture}
          {(marking ? [marking] : chart.brush)?.map((range) => (
            <rect key={range[0]} class="chart-brush" {...boxOf(range)} />
          ))}
        </g>
        {labels}
        {hit && <circle class="chart-pointed" cx={hit.at.x} cy={hit.at.y} r={4.5} />}
      </svg>
      {hit && <Readout hit={hit} size={size} />}
    </>
  );
}

function useAsActiveChart(controls: ChartControls): void {
  const latest = useRef(controls);
  latest.current = controls;
  useLayoutEffect(() => {
    activeChart.value = latest;
    return () => {
      if (activeChart.peek() === latest) {
        activeChart.value = undefined;
      }
    };
  }, []);
}

/** Axes that fill their place, zoom and pan horizontally, and tell what is under the pointer. */
export function Chart(chart: ChartProps): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Point>();
  useLayoutEffect(() => {
    const place = element.current as HTMLDivElement;
    const measure = () => setSize({ x: Math.max(place.clientWidth, 200), y: Math.max(place.clientHeight, 100) });
    const observer = new ResizeObserver(measure);
    observer.observe(place);
    measure();
    return () => observer.disconnect();
  }, []);
  return (
    <div class="chart-frame" ref={element}>
      {size && <SizedChart chart={chart} size={size} />}
    </div>
  );
}
