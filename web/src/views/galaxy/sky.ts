// Where each expert is drawn, and in what colour.
import type { Expert, Galaxy, Gauge, Pair, Point, Roster, Solid } from '../../api/types';
import { moved } from '../../space/geometry';
import { formatScore } from '../analysis/grid';

/** An expert in the picture. */
export interface Body {
  expert: Expert;
  at: Point;
  radius: number;
  /** Those most like it. It has none before the comparison, or if its weights are all 0. */
  nearest: readonly Pair[];
  solid: Solid;
}

export interface Sky {
  /** By the experts' numbers. */
  bodies: ReadonlyMap<number, Body>;
  /** The legend of the colours, once there is one. */
  gauge: Gauge | undefined;
}

/** Of the gap between places, so that two copies stand side by side with a link between them. */
const RADIUS = 0.43;
/** The least ball's share of the largest one's radius. */
const SMALLEST = 0.4;
/** Times the lowest place's depth, which perspective leaves clear of the balls in front. */
const UNDERNEATH = 1.25;
const DIAGONAL = { x: 1, y: 1, z: 1 };

/** Among more experts than this, numbers beside all the balls would bury them. */
const CROWD = 96;

export function isCrowd(bodies: Sky['bodies']): boolean {
  return bodies.size > CROWD;
}

export function scoreName({ by }: Pick<Galaxy, 'by'>): string {
  return by === 'weights' ? 'Cosine' : 'Overlap';
}

/** Rows in reading order, hanging from a height. */
function inRows(count: number, pitch: number, top: number): Point[] {
  const columns = Math.ceil(Math.sqrt(1.5 * count));
  return Array.from({ length: count }, (_, place) => ({
    x: ((place % columns) - (Math.min(columns, count) - 1) / 2) * pitch,
    y: top - Math.floor(place / columns) * pitch,
    z: 0,
  }));
}

interface Shading {
  gauge: Gauge | undefined;
  figureOf(expert: Expert, nearest: Pair | undefined): Solid['figure'];
}

/** From the median pair, which is as alike as experts usually are, to the most alike. */
function shadingByNearest(galaxy: Galaxy | undefined): Shading {
  const high = galaxy?.nearest[0]?.value;
  if (galaxy?.median === undefined || high === undefined) {
    return { gauge: undefined, figureOf: () => undefined };
  }
  const low = galaxy.median;
  const isFlat = formatScore(low) === formatScore(high);
  const ticks = (isFlat ? [0.5] : [0, 0.5, 1]).map((at) => ({ at, text: formatScore(low + at * (high - low)) }));
  const shade = (value: number) => (isFlat ? 0.5 : Math.max(value - low, 0) / (high - low));
  return {
    gauge: { metric: 'nearest', signed: false, meaning: `${scoreName(galaxy)} with its nearest`, ticks },
    figureOf: (_, nearest) =>
      nearest && { id: 'nearest', value: shade(nearest.value), text: formatScore(nearest.value) },
  };
}

/** Experts that have no place by similarity stand in rows: all of them before the comparison. */
export function skyOf(roster: Roster, galaxy: Galaxy | undefined): Sky {
  const stars = new Map(galaxy?.stars.map((star) => [star.number, star]));
  const gap = galaxy?.gap ?? 1;
  const lowest = Math.min(0, ...[...stars.values()].map(({ at }) => at.y));
  const rows = inRows(roster.experts.length - stars.size, 1.3 * gap, UNDERNEATH * lowest - gap);
  const shading: Shading = roster.color
    ? { gauge: roster.color, figureOf: ({ color }) => color }
    : shadingByNearest(galaxy);

  const bodies = roster.experts.map((expert): [number, Body] => {
    const star = stars.get(expert.number);
    const at = star?.at ?? rows.shift() ?? { x: 0, y: 0, z: 0 };
    const size = roster.size?.ticks.length ? SMALLEST + (1 - SMALLEST) * (expert.size?.value ?? 0) : 1;
    const radius = RADIUS * gap * size;
    const solid: Solid = {
      id: String(expert.number),
      address: expert.stacked ? '' : expert.address,
      members: expert.stacked ? expert.address : '',
      min: moved(at, DIAGONAL, -radius),
      max: moved(at, DIAGONAL, radius),
      form: 'sphere',
      label: galaxy && !star ? `${expert.number}, not placed` : String(expert.number),
      caption: '',
      block: 'moe',
      figure: shading.figureOf(expert, star?.nearest[0]),
      health: expert.health,
      inside: 0,
    };
    return [expert.number, { expert, at, radius, nearest: star?.nearest ?? [], solid }];
  });
  return { bodies: new Map(bodies), gauge: shading.gauge };
}
