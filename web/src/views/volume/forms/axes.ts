// The three or four axes that a volume or a gallery shows of a tensor of any rank.

import { type Slice, slicesOf } from '../../heatmap/geometry/slices';
import { narrowed, product, type Shaping, type Window, wholeOf } from '../window';
import { attentionAxes } from './attention';
import { type Course, nameOf, type Specimen } from './form';

export interface Axes {
  shaping: Shaping;
  names: string[];
  /** What is shown, once the selectors have chosen. */
  window: Window;
  /** The names of places, for the axes that have them. */
  labels?: Course['labelOf'][];
  /** What the places of the first axis have in common with their neighbours. */
  groupOf?: (place: number) => string;
}

/** The axes before a stack's matrices that have more than one place. */
export function leadingAxes({ shape, tensor, matrix }: Specimen): Slice[] {
  return slicesOf(shape, tensor.layout, matrix).filter(({ length }) => length > 1);
}

/** The innermost leading axis of a stack, with its rows and columns. */
export function stackAxes(specimen: Specimen): Axes | undefined {
  if (specimen.slice) {
    return attentionAxes(specimen, specimen.slice);
  }
  const { matrices, rows, cols, rowAxis, colAxis } = specimen.tensor.layout;
  const depth = leadingAxes(specimen).at(-1);
  return (
    depth && {
      shaping: [[matrices], [rows], [cols]],
      names: [depth.axis, rowAxis, colAxis].map((axis) => nameOf(specimen, axis)),
      window: narrowed(wholeOf([matrices, rows, cols]), 0, specimen.matrix - depth.index, depth.length),
    }
  );
}

/** A kernel's rows, and its other axes run together into at most so many: the first ones, or else the last. */
export function kernelAxes(specimen: Specimen, most: number, merges: 'first' | 'last'): Axes | undefined {
  const { shape, tensor } = specimen;
  const { rows, rowAxis, colAxis } = tensor.layout;
  const inner = shape.map((_, axis) => axis).filter((axis) => axis >= colAxis && (shape[axis] ?? 0) > 1);
  if (inner.length < 2) {
    return undefined;
  }
  const groups = inner.map((axis) => [axis]);
  const spare = Math.max(inner.length - most, 0);
  const at = merges === 'first' ? 0 : inner.length - spare - 1;
  groups.splice(at, spare + 1, inner.slice(at, at + spare + 1));
  const cols = groups.map((group) => product(group.map((axis) => shape[axis] ?? 1)));
  const names = [[rowAxis], ...groups].map((group) =>
    [...new Set(group.map((axis) => nameOf(specimen, axis)))].join(' × '),
  );
  // A window's two axes have one meaning.
  const [down, across] = names.slice(-2);
  if (down === across) {
    names.splice(-2, 2, `${down} row`, `${across} column`);
  }
  return { shaping: [[], [rows], cols], names, window: wholeOf([rows, ...cols]) };
}
