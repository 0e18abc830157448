// Where each column, bead and ribbon lies along the rails.
import type { Bead, LineageColumn, LineageMap, Point } from '../../api/types';
import { figureIn } from './beads';
import { LENGTH, railsOf, type Spot, spotOf } from './section';

/** A norm's bead, or one with less of its largest neighbour's parameters, is small and has no ribbon and no bars. */
const MINOR = 0.005;
/** The opened column gives each of its beads so much of the length, and takes no more than the widest in all. */
const SLOT = 0.028;
const WIDEST = 0.55;
const LARGEST_RADIUS = 1;

export interface Placed {
  bead: Bead;
  x: number;
  /** It is absent while the place is unknown, and where the parents are the same. */
  spot: Spot | undefined;
  radius: number;
  isMajor: boolean;
  /** The ribbon that it lies on, if any. */
  strand: Strand | undefined;
  /** The stretch of the axis that its bars stand on. */
  bar: { left: number; right: number };
}

export interface Strand {
  label: string;
  block: string;
}

export interface Column extends LineageColumn {
  left: number;
  right: number;
  isOpen: boolean;
  placed: Placed[];
}

export interface Layout {
  map: LineageMap;
  rails: Point[];
  columns: Column[];
  placed: Placed[];
  strands: Strand[];
  /** With one parent, the distance from it at the top of the picture. */
  farthest: number;
}

/** The least round number that no value exceeds. */
export function ceilingOf(values: readonly (number | undefined)[], least: number): number {
  const most = values.reduce<number>((high, value) => Math.max(high, value ?? 0), least);
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 1.5, 2, 3, 4, 5, 6, 8].find((step) => step * power >= most) ?? 10);
}

/** The columns always fill the rails, so that opening one moves no camera. */
function widthsOf(columns: readonly LineageColumn[]): number[] {
  const even = 1 / columns.length;
  const inside = Math.max(...columns.map((column) => column.inside.length));
  const open = columns.length === 1 ? 1 : Math.max(even, Math.min(inside * SLOT, WIDEST));
  const closed = inside > 0 ? (1 - open) / (columns.length - 1) : even;
  return columns.map((column) => LENGTH * (column.inside.length > 0 ? open : closed));
}

/** Where the parents are the same, all places between them are one. A closed column shows that only if it all is so. */
export function placesOfSameParents({ placed, isOpen }: Column): number[] {
  const same = placed.filter(({ spot, bead }) => !spot && bead.figures.length > 0);
  return (isOpen ? same : same.slice(0, same.length === placed.length ? 1 : 0)).map(({ x }) => x);
}

export function holds(outer: string, inner: string): boolean {
  return outer === '/' || `${inner}/`.startsWith(`${outer}/`);
}

class Placer {
  readonly strands = new Map<string, Strand>();

  constructor(
    private readonly rails: readonly Point[],
    private readonly byModules: boolean,
    private readonly farthest: number,
  ) {}

  place(column: LineageColumn, left: number, width: number): Placed[] {
    const isOpen = column.inside.length > 0;
    const closed = this.byModules && column.modules.length > 0 ? column.modules : [column.bead];
    const beads = (isOpen ? column.inside : closed).filter(({ standing }) => standing !== 'none');
    const largest = Math.max(...beads.map(({ parameters }) => parameters));
    const majors = beads.filter(({ parameters, block }) => block !== 'norm' && parameters >= MINOR * largest);
    const slot = width / beads.length;
    const barWidth = isOpen ? 0.6 * slot : (0.8 * width) / majors.length;
    return beads.map((bead, order) => {
      const isMajor = majors.includes(bead);
      const x = left + (isOpen ? (order + 0.5) * slot : width / 2);
      const start = isOpen ? x - barWidth / 2 : left + 0.1 * width + majors.indexOf(bead) * barWidth;
      const radius = Math.min(0.36 * (isOpen ? slot : width), LARGEST_RADIUS);
      // A small shift keeps two beads of one place from hiding each other.
      const shift = isOpen || !isMajor ? 0 : (majors.indexOf(bead) - (majors.length - 1) / 2) * 0.3 * radius;
      return {
        bead,
        x: x + shift,
        spot: spotOf(bead, this.rails, x + shift, this.farthest),
        radius: isMajor ? radius : 0.45 * radius,
        isMajor,
        strand: isMajor ? this.strandOf(column, bead) : undefined,
        bar: { left: start, right: start + 0.92 * barWidth },
      };
    });
  }

  private strandOf(column: LineageColumn, bead: Bead): Strand | undefined {
    if (column.layer === undefined) {
      return undefined;
    }
    const module = this.byModules ? column.modules.find(({ address }) => holds(address, bead.address)) : undefined;
    const { label, block } = module ?? { label: 'layer', block: '' };
    const strand = this.strands.get(label) ?? { label, block };
    this.strands.set(label, strand);
    return strand;
  }
}

export function layoutOf(map: LineageMap, byModules: boolean): Layout {
  const rails = railsOf(map.parents.length);
  const drawn = map.columns.flatMap(({ bead, modules, inside }) => [bead, ...(byModules ? modules : []), ...inside]);
  const farthest = ceilingOf(
    drawn.map((bead) => figureIn(bead, 'moved')),
    0.01,
  );
  const placer = new Placer(rails, byModules, farthest);
  const widths = widthsOf(map.columns);
  let right = 0;
  const columns = map.columns.map((column, place): Column => {
    const [left, width] = [right, widths[place] ?? 0];
    right += width;
    return { ...column, left, right, isOpen: column.inside.length > 0, placed: placer.place(column, left, width) };
  });
  const placed = columns.flatMap((column) => column.placed);
  return { map, rails, columns, placed, strands: [...placer.strands.values()], farthest };
}
