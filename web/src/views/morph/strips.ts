// The rows of bars under the rails.
import type { Gauge } from '../../api/types';
import { colorAt } from '../../space/gauge/colors';
import { formatRatio } from '../../ui/format';
import { type FigureName, figureIn, isRestacked, signsOf } from './beads';
import { beadColor, railColor } from './colors';
import { ceilingOf, type Layout, type Placed } from './layout';

export const STRIP_HEIGHT = 6;
/** Each strip has its title above it. */
const PITCH = 10;
const FIRST_FLOOR = -12.5;
/** The camera always has room for so many, so that it stays when one comes or goes. */
const MOST_STRIPS = 2;
export const LOWEST_FLOOR = FIRST_FLOOR - (MOST_STRIPS - 1) * PITCH;

export interface Bar {
  placed: Placed;
  /** From 0 to 1. */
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

export function stripsOf(layout: Layout): Strip[] {
  const { map, rails, placed } = layout;
  const offTitle = rails.length === 2 ? 'Off the line' : 'Left over by the mixture';
  const isChanged = rails.length > 1 && placed.some(({ bead }) => figureIn(bead, 'moved'));
  const offsets = figureStrip(layout, 'offset', `${offTitle} ÷ the distance between the parents`, false);
  const changes =
    isChanged && offsets.length === 0 ? figureStrip(layout, 'moved', 'Changed from its parent', false) : [];
  const strips = [
    ...(isRestacked(map) || (rails.length > 1 && map.bead.signs === '') ? [sourceStrip(layout)] : []),
    ...figureStrip(layout, 'conflict', `${signsOf(map.bead)} conflict: share of the values`, true),
    ...offsets,
    ...changes,
  ];
  return strips.slice(0, MOST_STRIPS).map((strip, place) => ({ ...strip, floor: FIRST_FLOOR - place * PITCH }));
}
