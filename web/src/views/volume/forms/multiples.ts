// Small multiples on the floor: each matrix of a stack, or each filter of a convolution with its kernels in a row.

import { clamp } from '../../../ui/clamp';
import { formatCount } from '../../../ui/format';
import { narrowed } from '../window';
import { type Axes, kernelAxes, stackAxes } from './axes';
import {
  type Arrangement,
  around,
  boundsOf,
  boxesOf,
  COLORS,
  type Course,
  FLAT_CELL,
  type Form,
  finished,
  MOST_UNITS,
  type Panel,
  type Specimen,
  unitName,
} from './form';
import { edgesOf, rulerOn, signOn } from './signs';

/** How much wider than deep a gallery should be. */
const ASPECT = 1.25;
const MOST_LINES = 256;

interface Exhibit {
  /** Of the axes after the first. */
  courses: Course[];
  width: number;
  depth: number;
}

function exhibitOf({ names, window, labels }: Axes, isStack: boolean, spareSlots: number): Exhibit {
  const course = (axis: number, along: 'x' | 'z', stride = 1) => ({
    name: names[axis] ?? '',
    along,
    stride,
    labelOf: labels?.[axis],
  });
  const [, first = 1, second = 1, third] = window.map(({ length }) => length);
  if (third !== undefined) {
    const courses = [course(1, 'x', third + 1), course(2, 'z'), course(3, 'x')];
    return { courses, width: (first + spareSlots) * (third + 1) - 1, depth: second };
  }
  return isStack
    ? { courses: [course(1, 'z'), course(2, 'x')], width: second, depth: first }
    : { courses: [course(1, 'x'), course(2, 'z')], width: first, depth: second };
}

/** It is absent for a tensor that has only one matrix or line of kernels to show. */
export function multiplesOf(specimen: Specimen): Form | undefined {
  const stack = stackAxes(specimen);
  const axes = stack ?? kernelAxes(specimen, 3, 'first');
  if (!axes) {
    return undefined;
  }
  const { shaping, names, window, labels, groupOf } = axes;
  const { start = 0, length: count = 0 } = window[0] ?? {};
  const takesImages = specimen.shape.length === 4 && window.length === 4 && window[1]?.length === COLORS;
  const hasColors = takesImages && count <= MOST_UNITS;
  const { courses, width, depth } = exhibitOf(axes, stack !== undefined, Number(hasColors));
  const gap = Math.ceil(Math.min(width, depth) / 4);
  const pitch = { x: width + 2 * gap + 1, z: depth + gap };
  const fitting = Math.round(Math.sqrt((ASPECT * count * pitch.z) / pitch.x));
  // In one column, the first axis is a direction like any other, and its blocks can merge.
  const isColumn = fitting < 2 && !hasColors;
  const columns = isColumn ? 1 : clamp(fitting, Math.ceil(count / MOST_LINES), count);
  const perPanel = isColumn ? count : count <= MOST_UNITS ? 1 : columns;
  const panels = Array.from({ length: Math.ceil(count / perPanel) }, (_, number): Panel => {
    const first = number * perPanel;
    const origin = { x: (first % columns) * pitch.x, y: 0, z: Math.floor(first / columns) * pitch.z };
    return { window: narrowed(window, 0, start + first, Math.min(perPanel, count - first)), origin };
  });
  const name = names[0] === 'out' ? 'filter' : (names[0] ?? '');
  const along = isColumn ? 'z' : 'x';
  const arrangement: Arrangement = {
    kind: 'multiples',
    shaping,
    courses: [{ name, along, stride: pitch[along], labelOf: labels?.[0] }, ...courses],
    cell: FLAT_CELL,
    panels,
    units: Array.from({ length: count <= MOST_UNITS ? count : 0 }, (_, number) => ({
      window: narrowed(window, 0, start + number),
      label: unitName(name, labels?.[0]?.(start + number) ?? number),
      group: groupOf?.(start + number) ?? '',
    })),
    colorAxis: hasColors ? 1 : undefined,
  };
  const bounds = boundsOf(arrangement);
  const { left, front } = edgesOf(bounds);
  if (isColumn) {
    const across = 1 + courses.findIndex((course) => course.along === 'x');
    return finished(arrangement, [...rulerOn(left, arrangement, 0), ...rulerOn(front, arrangement, across)]);
  }
  const boxAt = (number: number) => around(boxesOf(arrangement, narrowed(window, 0, start + number)));
  if (labels) {
    const names = arrangement.units.map(({ label }, number) =>
      signOn(edgesOf(boxAt(number)).back, boxAt(number), label, 1),
    );
    const corner = edgesOf(boxAt(0));
    const keys = rulerOn({ ...corner.front, through: front.through }, arrangement, 2);
    return finished(arrangement, [...names, ...rulerOn(corner.left, arrangement, 1), ...keys]);
  }
  const lines = Array.from({ length: Math.ceil(count / columns) }, (_, line) => line * columns);
  const offsets = Array.from({ length: Math.min(columns, MOST_LINES) }, (_, column) => column);
  const inside = hasColors ? 'R, G, B and their mix' : names.slice(1).join(' × ');
  return finished(arrangement, [
    signOn(front, bounds, `Each ${name}: ${inside}`, 1, 3.2),
    ...lines.map((first) => signOn(left, boxAt(first), formatCount(first), 2)),
    ...offsets.map((column) => signOn(front, boxAt(column), `+${column}`, 2)),
  ]);
}
