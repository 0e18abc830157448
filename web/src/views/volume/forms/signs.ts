// The texts and brackets along a form's edges.
import type { Link, Point, Sign } from '../../../api/types';
import { type Axis, between, moved } from '../../../space/geometry';
import type { Box } from '../../../space/scene';
import { formatCount } from '../../../ui/format';
import { roundValues } from '../../heatmap/geometry/ticks';
import { type Arrangement, around, boxesOf, groupsOf, type Unit } from './form';

/** A line beside a form, along which one direction is labelled. */
interface Edge {
  along: Axis;
  through: Point;
  /** One step away from the form. */
  outwards: Point;
  align?: Sign['align'];
}

/** Texts keep this share of a form's longest side away from it. */
const MARGIN = 0.022;
const MOST_TICKS = 6;
/** An axis of no more places has each of them named, if they have names. */
export const MOST_LABELLED = 32;

export function edgesOf({ min, max }: Box): Record<'left' | 'right' | 'front' | 'back' | 'near' | 'far', Edge> {
  const gap = MARGIN * Math.max(max.x - min.x, max.z - min.z);
  const [left, right] = [-gap, gap].map((x) => ({ x, y: 0, z: 0 })) as [Point, Point];
  const front = { ...max, y: min.y };
  return {
    left: { along: 'z', through: min, outwards: left, align: 'right' },
    right: { along: 'z', through: front, outwards: right, align: 'left' },
    front: { along: 'x', through: front, outwards: { x: 0, y: 0, z: 1.3 * gap } },
    back: { along: 'x', through: min, outwards: { x: 0, y: 0, z: -2 * gap } },
    near: { along: 'y', through: { ...min, z: max.z }, outwards: left, align: 'right' },
    far: { along: 'y', through: { ...max, z: min.z }, outwards: right, align: 'left' },
  };
}

function pointOn({ along, through, outwards }: Edge, position: number, steps = 1): Point {
  return moved({ ...through, [along]: position }, outwards, steps);
}

export function signOn(edge: Edge, { min, max }: Box, text: string, rank: number, steps = 1): Sign {
  return { at: pointOn(edge, (min[edge.along] + max[edge.along]) / 2, steps), text, rank, align: edge.align };
}

/** Round places along an axis, and its title beyond them. */
export function rulerOn(edge: Edge, arrangement: Arrangement, axis: number): Sign[] {
  const [panel] = arrangement.panels;
  const run = panel?.window[axis];
  if (!panel || !run || run.length === 1) {
    return [];
  }
  const labelOf = arrangement.courses[axis]?.labelOf;
  const ticks = labelOf && run.length <= MOST_LABELLED ? run.length : MOST_TICKS;
  const places = roundValues(0, run.length - 1, Math.min(ticks, run.length - 1)).filter(Number.isInteger);
  const boxAt = (start: number, length: number) =>
    around(boxesOf(arrangement, panel.window.with(axis, { start, length })));
  return [
    ...places.map((place) =>
      signOn(edge, boxAt(run.start + place, 1), labelOf?.(run.start + place) ?? formatCount(place), 3),
    ),
    signOn(edge, boxAt(run.start, run.length), arrangement.courses[axis]?.name ?? '', 1, labelOf ? 8 : 3.6),
  ];
}

export function unitSigns(edge: Edge, arrangement: Arrangement, textOf = ({ label }: Unit) => label): Sign[] {
  return arrangement.units.map((unit) => signOn(edge, around(boxesOf(arrangement, unit.window)), textOf(unit), 2));
}

/** A bracket and a name for each group of units. */
export function groupMarks(edge: Edge, arrangement: Arrangement): { signs: Sign[]; links: Link[] } {
  const groups = groupsOf(arrangement.units).filter(([name]) => name !== '');
  const marks = groups.map(([, units]) => {
    const text = units[0]?.tag ?? '';
    const { min, max } = around(units.flatMap(({ window }) => boxesOf(arrangement, window)));
    const [first, last] = [0.03, 0.97].map((share) => between(min, max, share)[edge.along]) as [number, number];
    const points = [pointOn(edge, first, 0.4), pointOn(edge, first), pointOn(edge, last), pointOn(edge, last, 0.4)];
    return { sign: signOn(edge, { min, max }, text, 0, 1.4), link: { points, form: 'guide' as const } };
  });
  return { signs: marks.map(({ sign }) => sign), links: marks.map(({ link }) => link) };
}
