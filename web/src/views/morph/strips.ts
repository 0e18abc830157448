// The rows of bars under the rails.
import type { Gauge } from '../../api/types';
import { colorAt } from '../../space/gauge/colors';
import { formatRatio, formatValue } from '../../ui/format';
import { type FigureName, figureIn, isRestacked, sharesOf, signsOf } from './beads';
import { beadColor, railColor } from './colors';
import { ceilingOf, type Layout, type Placed } from './layout';

export const STRIP_HEIGHT = 7;
/** Each strip has its title above it. */
const PITCH = 11;
const FIRST_FLOOR = -13.5;

/** Among more than three rails, a place no longer tells the shares, so they get a strip. */
function mostStrips(parents: number): number {
  return parents > 3 ? 3 : 2;
}

/** The camera always has room down to here, so that it stays when a strip comes or goes. */
export function lowestFloor(parents: number): number {
  return FIRST_FLOOR - (mostStrips(parents) - 1) * PITCH;
}

export interface Bar {
  placed: Pick<Placed, 'bead' | 'bar'>;
  /** A share of the strip's height. */
  rise: number;
  color(): string;
}

export interface Strip {
  id: string;
  title: string;
  /** What a bar of full height stands for. */
  top: string;
  floor: number;
  bars: Bar[];
  /** The legend of its colours, if they show a figure. */
  gauge?: Gauge;
}

type Unplaced = Omit<Strip, 'floor'>;

function figureStrip(layout: Layout, name: FigureName, title: string, isShaded: boolean): Unplaced[] {
  const known = layout.placed.filter(({ bead, isMajor }) => isMajor && figureIn(bead, name) !== undefined);
  const top = ceilingOf(
    known.map(({ bead }) => figureIn(bead, name)),
    0.01,
  );
  const ticks = [0, 0.5, 1].map((at) => ({ at, text: formatRatio(at * top) }));
  const gauge = isShaded ? { metric: `morph.${name}`, signed: false, meaning: 'Sign conflict', ticks } : undefined;
  const bars = known.map((placed): Bar => {
    const rise = (figureIn(placed.bead, name) ?? 0) / top;
    return { placed, rise, color: () => (gauge ? colorAt(gauge, rise) : beadColor(placed)) };
  });
  return bars.length > 0 ? [{ id: name, title, top: formatRatio(top), bars, gauge }] : [];
}

/** A stack reads as a staircase in its parents' colours. */
function sourceStrip({ placed: all }: Layout): Unplaced {
  const sourced = all.flatMap((placed) => {
    const [source] = placed.bead.parents;
    return placed.isMajor && source?.layer !== undefined
      ? [{ placed, parent: source.parent, layer: source.layer }]
      : [];
  });
  const last = Math.max(0, ...sourced.map(({ layer }) => layer));
  const bars = sourced.map(({ placed, parent, layer }) => {
    return { placed, rise: (layer + 1) / (last + 1), color: () => railColor(parent) };
  });
  return { id: 'source', title: 'The parent’s layer that it is taken from', top: String(last), bars };
}

/** A negative share hangs below the floor, as far as there is room. */
function shareStrip({ columns, rails }: Layout): Unplaced {
  const top = ceilingOf(
    columns.flatMap(({ bead }) => sharesOf(bead, rails.length) ?? []),
    0.1,
  );
  const bars = columns.flatMap(({ bead, left, right }) => {
    const width = (0.8 * (right - left)) / rails.length;
    return (sharesOf(bead, rails.length) ?? []).map((share, parent): Bar => {
      const start = left + 0.1 * (right - left) + parent * width;
      const placed = { bead, bar: { left: start, right: start + width } };
      return { placed, rise: Math.max(share / top, -0.2), color: () => railColor(parent) };
    });
  });
  return { id: 'share', title: 'Each parent’s share', top: formatValue(top), bars };
}

export function stripsOf(layout: Layout): Strip[] {
  const { map, rails, placed } = layout;
  const offTitle = rails.length === 2 ? 'Off the line' : 'Left over by the mixture';
  const isChanged = rails.length > 1 && placed.some(({ bead }) => figureIn(bead, 'moved'));
  const offsets = figureStrip(layout, 'offset', `${offTitle}, as a share of the distance between the parents`, false);
  const changes =
    isChanged && offsets.length === 0 ? figureStrip(layout, 'moved', 'Changed from its parent', false) : [];
  const strips = [
    ...(isRestacked(map) || (rails.length > 1 && map.bead.signs === '') ? [sourceStrip(layout)] : []),
    ...(rails.length > 3 && map.bead.signs !== '' ? [shareStrip(layout)] : []),
    ...figureStrip(layout, 'conflict', `${signsOf(map.bead)} conflict in this share of the values`, true),
    ...offsets,
    ...changes,
  ];
  return strips
    .slice(0, mostStrips(rails.length))
    .map((strip, place) => ({ ...strip, floor: FIRST_FLOOR - place * PITCH }));
}
