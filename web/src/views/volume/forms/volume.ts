// Three axes as a box: a stack's matrices, a kernel's taps or a projection's heads, one under the other.
import type { Link } from '../../../api/types';
import { centerOf, edgesOf as linesOf, rimOf, sidesOf } from '../../../space/geometry';
import { narrowed, wholeOf } from '../window';
import { type Axes, kernelAxes, stackAxes } from './axes';
import {
  type Arrangement,
  around,
  boundsOf,
  boxesOf,
  type Course,
  type Form,
  finished,
  MOST_UNITS,
  nameOf,
  type Specimen,
  unitName,
} from './form';
import type { Split } from './heads';
import { edgesOf, groupMarks, rulerOn, unitSigns } from './signs';

/** A short axis is stretched to at least this share of the longest, so that one can look in between its slices. */
const LEAST_SIDE = { x: 0.6, y: 0.85, z: 0.55 };
/** More slices than this get a ruler instead of names. */
const MOST_NAMED = 40;
/** So few slices are each outlined. */
const MOST_OUTLINED = 6;

/** The axes that run down, back to front and left to right. */
type Order = [y: number, z: number, x: number];

function headAxes(specimen: Specimen, { side, divisions }: Split): { axes: Axes; order: Order } | undefined {
  const { layout } = specimen.tensor;
  const size = layout[side] / divisions.length;
  const other = side === 'rows' ? layout.cols : layout.rows;
  if (specimen.shape.length !== 2 || divisions.length < 2 || divisions.some(({ length }) => length !== size)) {
    return undefined;
  }
  const [heads, names] = [
    [divisions.length, size],
    ['head', 'place in head'],
  ];
  if (side === 'rows') {
    const window = wholeOf([...heads, other]);
    return {
      axes: { shaping: [[], heads, [other]], names: [...names, nameOf(specimen, 1)], window },
      order: [0, 1, 2],
    };
  }
  const window = wholeOf([other, ...heads]);
  return { axes: { shaping: [[], [other], heads], names: [nameOf(specimen, 0), ...names], window }, order: [1, 2, 0] };
}

function axesOf(specimen: Specimen, split: Split | undefined): { axes: Axes; order: Order } | undefined {
  const stack = stackAxes(specimen);
  const kernel = kernelAxes(specimen, 2, 'last');
  if (stack) {
    return { axes: stack, order: [0, 1, 2] };
  }
  return kernel ? { axes: kernel, order: [2, 1, 0] } : split && headAxes(specimen, split);
}

/** It is absent for a tensor that has no three axes to show. */
export function volumeOf(specimen: Specimen, split: Split | undefined): Form | undefined {
  const found = axesOf(specimen, split);
  if (!found) {
    return undefined;
  }
  const { shaping, names, window, labels, groupOf } = found.axes;
  const [down, deep, across] = found.order;
  const longest = Math.max(...window.map(({ length }) => length));
  const cell = { x: 1, y: 1, z: 1 };
  const courses = window.map(({ length }, axis): Course => {
    const along = (['y', 'z', 'x'] as const)[found.order.indexOf(axis)] ?? 'x';
    // The one query of a step of generation has nothing to look in between.
    cell[along] = labels && length === 1 ? 1 : Math.max(1, (LEAST_SIDE[along] * longest) / length);
    return { name: names[axis] ?? '', along, stride: along === 'y' ? -cell.y : cell[along], labelOf: labels?.[axis] };
  });
  const { start = 0, length: slices = 0 } = window[down] ?? {};
  const heads = specimen.shape.length === 2 ? split?.divisions : undefined;
  const units = Array.from({ length: slices <= MOST_UNITS ? slices : 0 }, (_, slice) => ({
    window: narrowed(window, down, start + slice),
    label: heads?.[slice]?.label ?? unitName(names[down], labels?.[down]?.(start + slice) ?? slice),
    group: heads?.[slice]?.group ?? groupOf?.(start + slice) ?? '',
    tag: heads?.[slice]?.tag ?? groupOf?.(start + slice),
  }));
  const panels = [{ window, origin: { x: 0, y: 0, z: 0 } }];
  const arrangement: Arrangement = { kind: 'volume', shaping, courses, cell, panels, units };

  const bounds = boundsOf(arrangement);
  // The floor is the middle of the lowest slice.
  const room = { ...bounds, min: { ...bounds.min, y: bounds.min.y + cell.y / 2 } };
  const { near, far } = edgesOf(room);
  // Tokens are longer than numbers, and would lie on the lowest slice.
  const { front, right } = edgesOf(labels ? bounds : room);
  const groups = groupMarks(far, arrangement);
  const signs = [
    ...groups.signs,
    ...(slices <= MOST_NAMED ? unitSigns(near, arrangement) : rulerOn(near, arrangement, down)),
    ...rulerOn(front, arrangement, across),
    ...rulerOn(right, arrangement, deep),
  ];
  const rims = (slices <= MOST_OUTLINED ? units : []).flatMap((unit) => {
    const slab = around(boxesOf(arrangement, unit.window));
    return sidesOf(rimOf({ ...slab, min: { ...slab.min, y: centerOf(slab).y } }, 'y'));
  });
  const cage = (rims.length > 0 ? rims : linesOf(room)).map((points): Link => ({ points, form: 'guide' }));
  return finished(arrangement, signs, [...cage, ...groups.links]);
}
