// The lines of a profile as they are shown.
import type { Profile, ProfileLine, ProfilePoint } from '../../api/types';
import { type Stroke, strokeOf } from '../../ui/chart/Legend';

const BARS_SPREAD = 0.4;
const WIDEST_LINEAR = 20;

export interface Role extends ProfileLine {
  stroke: Stroke;
  hidden: boolean;
  /** How far beside its place it is drawn, so that bars do not hide each other. */
  shift: number;
}

export interface Marked {
  role: Role;
  point: ProfilePoint;
}

/** Hidden is the labels with commas between. An address has none of its own. */
export function rolesOf({ lines }: Profile, hidden: string | undefined): Role[] {
  const labels = hidden?.split(',') ?? [];
  const barred = lines.filter(({ others }) => others.length > 0);
  return lines.map((line, place) => {
    const turn = barred.indexOf(line);
    const shift = turn < 0 ? 0 : BARS_SPREAD * ((turn + 0.5) / barred.length - 0.5);
    return { ...line, stroke: strokeOf(place), hidden: labels.includes(line.label), shift };
  });
}

/** What is hidden once a role is toggled. Asking for it alone a second time brings all back. */
export function toggled(roles: Role[], label: string, alone: boolean): string {
  const isAlone = roles.every((role) => role.hidden === (role.label !== label));
  const hides = (role: Role) => (alone ? !isAlone && role.label !== label : role.hidden !== (role.label === label));
  return roles
    .filter(hides)
    .map((role) => role.label)
    .join();
}

export function pointsOf(roles: Role[]): Marked[] {
  return roles.flatMap((role) =>
    role.hidden ? [] : [...role.points, ...role.others].map((point) => ({ role, point })),
  );
}

/** The one that stands out most comes first. */
export function outliersOf(roles: Role[]): Marked[] {
  const outliers = pointsOf(roles).filter(({ point }) => point.outlier);
  return outliers.sort((a, b) => b.point.distance - a.point.distance);
}

/** Log where a linear axis would press most lines to its foot. `tmorph render` has the same rule. */
export function usualAxis({ lines }: Profile): 'linear' | 'log' {
  const values = lines.flatMap(({ points, others }) => [...points, ...others]).map(({ value }) => value);
  const least = values.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return least > 0 && values.some((value) => value > WIDEST_LINEAR * least) ? 'log' : 'linear';
}

export function describePlace({ places, over }: Profile, place: number): string {
  const { stack = '', number = 0 } = places[place] ?? {};
  return `${stack || (over === 'layers' ? 'layer' : 'expert')} ${number}`;
}

/** A run of places that belong together, such as an encoder's layers. */
interface Stack {
  label: string;
  first: number;
  last: number;
}

export function stacksOf({ places }: Profile): Stack[] {
  return [...new Set(places.map(({ stack }) => stack))].map((label) => ({
    label,
    first: places.findIndex(({ stack }) => stack === label),
    last: places.findLastIndex(({ stack }) => stack === label),
  }));
}
