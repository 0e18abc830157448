// A form says where in space each value of a tensor lies. Fetching, drawing and picking know nothing else of it.
import type { Link, Point, Sign } from '../../../api/types';
import { AXES, type Axis, boxAround, cornersOf } from '../../../space/geometry';
import type { Box } from '../../../space/scene';
import type { Slice } from '../../attention/layout';
import type { Captured } from '../../attention/tokens';
import { commonOf, narrowed, type Shaping, type Window } from '../window';

export type FormKind = 'heads' | 'relief' | 'volume' | 'multiples';

/** What forms are made from. */
export interface Specimen extends Captured {
  /** The part of attention that is shown. */
  slice?: Slice;
  /** The matrix of a stack that the selectors have chosen. */
  matrix: number;
}

/** How far one step of a tensor's axis leads. Several may share a direction, the one within the other. */
export interface Course {
  name: string;
  along: Axis;
  stride: number;
  /** Names a place of the axis, where that is more than its number within the form. */
  labelOf?: (place: number) => string;
}

/** A part of the tensor that lies in one piece: a head, a strip of a folded matrix, a filter. */
export interface Panel {
  window: Window;
  /** Where its first value begins. */
  origin: Point;
}

/** A part that is worth comparing with its like. */
export interface Unit {
  window: Window;
  label: string;
  /** What its neighbours have in common with it, such as a KV head. */
  group: string;
  /** The same in a word or two, for the picture. */
  tag?: string;
}

export interface Arrangement {
  kind: FormKind;
  shaping: Shaping;
  courses: Course[];
  /** The room that one value takes. */
  cell: Point;
  panels: Panel[];
  units: Unit[];
  /** The axis that holds red, green and blue, which are shown mixed in one further step of it. */
  colorAxis?: number;
}

export interface Form extends Arrangement {
  /** Changes when the camera should start afresh. */
  key: string;
  shape: number[];
  bounds: Box;
  signs: Sign[];
  links: Link[];
}

/** Red, green and blue. */
export const COLORS = 3;
export const FLAT_CELL = { x: 1, y: 0, z: 1 };
/** The course of an axis on which a form shows one place. */
export const FIXED: Course = { name: '', along: 'y', stride: 0 };
/** More units than this are neither named nor listed. */
export const MOST_UNITS = 1024;

export function boxIn({ courses, cell }: Arrangement, panel: Panel, window: Window): Box {
  const min = { ...panel.origin };
  const max = { x: min.x + cell.x, y: min.y + cell.y, z: min.z + cell.z };
  for (const [axis, { along, stride }] of courses.entries()) {
    const first = ((window[axis]?.start ?? 0) - (panel.window[axis]?.start ?? 0)) * stride;
    const last = first + ((window[axis]?.length ?? 1) - 1) * stride;
    min[along] += Math.min(first, last);
    max[along] += Math.max(first, last);
  }
  return { min, max };
}

/** One box for each panel that shows some of a window. */
export function boxesOf(arrangement: Arrangement, window: Window): Box[] {
  return arrangement.panels.flatMap((panel) => {
    const shown = commonOf(panel.window, window);
    return shown ? [boxIn(arrangement, panel, shown)] : [];
  });
}

export function around(boxes: readonly Box[]): Box {
  return boxAround(boxes.flatMap(({ min, max }) => [min, max]));
}

export function boundsOf(arrangement: Arrangement): Box {
  const { panels, colorAxis } = arrangement;
  const withMix = (window: Window) => (colorAxis === undefined ? window : narrowed(window, colorAxis, 0, COLORS + 1));
  return around(panels.map((panel) => boxIn(arrangement, panel, withMix(panel.window))));
}

export function finished(arrangement: Arrangement, signs: Sign[], links: Link[] = []): Form {
  const bounds = boundsOf(arrangement);
  const key = `volume ${arrangement.kind} ${cornersOf(bounds).flatMap((corner) => AXES.map((axis) => corner[axis]))}`;
  return { ...arrangement, key, shape: arrangement.shaping.flat(), bounds, signs, links };
}

export function nameOf({ tensor }: Specimen, axis: number): string {
  return tensor.axes[axis]?.meaning || `axis ${axis}`;
}

/** Such as "expert 3", or "axis 0 = 3". */
export function unitName(axis: string | undefined, place: number | string): string {
  return `${axis}${axis?.startsWith('axis') ? ' =' : ''} ${place}`;
}

/** In the order of their first members. */
export function groupsOf<T extends Pick<Unit, 'group'>>(units: readonly T[]): [string, T[]][] {
  const names = new Set(units.map(({ group }) => group));
  return [...names].map((name) => [name, units.filter(({ group }) => group === name)]);
}
