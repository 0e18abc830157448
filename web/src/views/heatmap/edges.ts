// What lies along the picture's edges: the lanes of the rulers above and to the left, and the norm strips opposite.
import { formatCount } from '../../ui/format';
import type { Size } from './data/patch';
import { AXES, type Axis } from './geometry/axis';
import type { Box, Point } from './geometry/box';
import { pixelBox, positionAt, type Viewport, visibleBox } from './geometry/camera';
import { partsOf, type Side, type Sides } from './geometry/ticks';

export const NOUNS = { rows: 'row', cols: 'column' } as const;

export const LANE = 17;
export const TICK = 4;
export const MARGIN = 8;
export const TOKEN_WIDTH = 84;
const DIGIT_WIDTH = 6.7;
const NORMS_GAP = 6;
const NORMS_DEPTH = { rows: 46, cols: 30 };

/** What the edges show besides numbers and bands. */
export interface Trim {
  tokens: Axis | undefined;
  /** The sides along which a run's tokens lie. */
  sequences?: readonly Axis[];
  norms: boolean;
  /** A neighbouring picture has the ruler of this axis. */
  bare?: Axis;
}

/** A lane runs along an edge, from near to far pixels away from the picture. Only norms lie at the far edge. */
export interface Lane {
  kind: 'numbers' | 'tokens' | 'sequence' | 'units' | 'parts' | 'title' | 'norms';
  near: number;
  far: number;
}

export type Edges = Record<Axis, Lane[]>;

export function numberWidth(cells: number): number {
  return Math.ceil(formatCount(cells - 1).length * DIGIT_WIDTH);
}

export function hasUnits(side: Side): boolean {
  return side.bands.some((band) => band.unitLength > 0);
}

function lanesOf(axis: Axis, cells: number, side: Side, trim: Trim): Lane[] {
  const lanes: Lane[] = [];
  if (trim.bare === axis) {
    return lanes;
  }
  const add = (kind: Lane['kind'], depth: number) => {
    const near = lanes.at(-1)?.far ?? 0;
    lanes.push({ kind, near, far: near + depth });
  };
  add('numbers', axis === 'rows' ? numberWidth(cells) + 2 * TICK : LANE + TICK);
  if (trim.tokens === axis) {
    add('tokens', axis === 'rows' ? TOKEN_WIDTH : LANE);
  }
  if (trim.sequences?.includes(axis)) {
    add('sequence', TOKEN_WIDTH);
  }
  if (hasUnits(side)) {
    add('units', LANE);
  }
  if (partsOf(side.bands).length > 0) {
    add('parts', LANE);
  }
  if (side.title) {
    add('title', LANE);
  }
  if (trim.norms) {
    lanes.push({ kind: 'norms', near: NORMS_GAP, far: NORMS_GAP + NORMS_DEPTH[axis] });
  }
  return lanes;
}

export function edgesOf(matrix: Size, sides: Sides, trim: Trim): Edges {
  return { rows: lanesOf('rows', matrix.rows, sides.rows, trim), cols: lanesOf('cols', matrix.cols, sides.cols, trim) };
}

export function laneOf(edges: Edges, axis: Axis, kind: Lane['kind']): Lane | undefined {
  return edges[axis].find((lane) => lane.kind === kind);
}

/** The room that the lanes need on each side of the plot. */
export function roomFor(edges: Edges): Box {
  const ruler = (axis: Axis) => edges[axis].findLast(({ kind }) => kind !== 'norms')?.far ?? 0;
  const strip = (axis: Axis) => laneOf(edges, axis, 'norms')?.far ?? 0;
  return {
    top: MARGIN + ruler('cols'),
    left: MARGIN + ruler('rows'),
    bottom: MARGIN + strip('cols'),
    right: MARGIN + Math.max(strip('rows'), MARGIN),
  };
}

/** A place in a lane. Its position along the axis is in fractions of cells. */
export interface EdgePlace {
  axis: Axis;
  kind: Lane['kind'];
  position: number;
}

export function along(axis: Axis, point: Point): number {
  return axis === 'rows' ? point.y : point.x;
}

/** The place in a ruler or a strip that lies under a point. */
export function edgePlaceAt(edges: Edges, view: Viewport, point: Point): EdgePlace | undefined {
  const { top, left, bottom, right } = pixelBox(view, visibleBox(view));
  const { x, y } = point;
  const sides = {
    rows: { isBeside: y >= top && y < bottom, before: left - x, after: x - right },
    cols: { isBeside: x >= left && x < right, before: top - y, after: y - bottom },
  };
  for (const axis of AXES.filter((each) => sides[each].isBeside && view[each].cells > 1)) {
    const lane = edges[axis].find(({ kind, near, far }) => {
      const away = kind === 'norms' ? sides[axis].after : sides[axis].before;
      return away > near && away <= far;
    });
    if (lane && lane.kind !== 'title') {
      return { axis, kind: lane.kind, position: positionAt(view[axis], along(axis, point)) };
    }
  }
  return undefined;
}
