// Hangs products on a wall: a row for each chain, a column for each step, and a grid for the heads of one step.
import type { Link, Point, Product, Sign } from '../../api/types';
import type { Cube } from './cube';

/** The camera's direction at first. It shows a cube's depth to the left of its front, and above it. */
export const SEEN_FROM: Point = { x: -0.6, y: 0.55, z: 1 };

export interface Spacing {
  /** As shares of the middling cube's longest edge. */
  head: number;
  unit: number;
  step: number;
  band: number;
  /** How much wider than high a grid of heads is, within a chain. */
  shape: number;
}

const ROOMY: Spacing = { head: 0.55, unit: 0.9, step: 0.9, band: 1, shape: 2 };
/** To scale, no edge is shorter than this share of the longest. */
const THINNEST = 1 / 400;

export interface Arrangement {
  cubes: Cube[];
  links: Link[];
  signs: Sign[];
}

/** Something that is placed as a whole. Its top left is at x and y, and y goes down. */
interface Unit {
  cubes: Cube[];
  x: number;
  y: number;
  width: number;
  height: number;
}

function cubesOf(products: readonly Product[], toScale: boolean): Cube[] {
  const longest = Math.max(...products.flatMap(({ rows, depth, cols }) => [rows.length, depth.length, cols.length]));
  const edge = (length: number) => (toScale ? 10 * Math.max(length / longest, THINNEST) : length ** (1 / 4));
  return products.map((product, number) => {
    const size = { x: edge(product.cols.length), y: edge(product.rows.length), z: edge(product.depth.length) };
    return { product, number, size, corner: { x: -SEEN_FROM.x * size.z, y: -SEEN_FROM.y * size.z, z: 0 } };
  });
}

function unitOf(cube: Cube): Unit {
  return { cubes: [cube], x: 0, y: 0, width: cube.corner.x + cube.size.x, height: cube.size.y - cube.corner.y };
}

function shift(units: readonly Unit[], x: number, y: number): void {
  for (const unit of units) {
    unit.x += x;
    unit.y += y;
    for (const cube of unit.cubes) {
      cube.corner = { x: cube.corner.x + x, y: cube.corner.y - y, z: 0 };
    }
  }
}

/** The products of a group are all of one size. Several have room for their sign above them. */
function gridOf(cubes: Cube[], gap: number, shape: number): Unit {
  const units = cubes.map(unitOf);
  const [across, down] = [(units[0]?.width ?? 0) + gap, (units[0]?.height ?? 0) + gap];
  const rows = Math.max(1, Math.round(Math.sqrt((units.length * across) / (down * shape))));
  const columns = Math.ceil(units.length / rows);
  const headroom = cubes.length > 1 ? 1.5 * gap : 0;
  units.forEach((unit, place) => {
    shift([unit], (place % columns) * across, headroom + Math.floor(place / columns) * down);
  });
  const height = headroom + Math.ceil(units.length / columns) * down - gap;
  return { cubes, x: 0, y: 0, width: columns * across - gap, height };
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  }
  return [...groups.values()];
}

function stack(units: readonly Unit[], gap: number): number {
  let height = -gap;
  for (const unit of units) {
    shift([unit], 0, height + gap);
    height += gap + unit.height;
  }
  return height;
}

/** Puts the steps of one chain side by side, each in the middle of its height. */
function placeBand(cubes: Cube[], top: number, length: number, gaps: Spacing): Unit[] {
  const steps = grouped(
    cubes.toSorted((a, b) => a.product.step - b.product.step),
    ({ product }) => product.step,
  ).map((step) => {
    const groups = grouped(step, ({ product, number }) => product.group || number);
    const units = groups.map((group) => gridOf(group, gaps.head * length, gaps.shape));
    return { units, height: stack(units, gaps.unit * length) };
  });
  const tallest = Math.max(...steps.map(({ height }) => height));
  let left = 0;
  for (const { units, height } of steps) {
    shift(units, left, top + (tallest - height) / 2);
    left += Math.max(...units.map(({ width }) => width)) + gaps.step * length;
  }
  return steps.flatMap(({ units }) => units);
}

/** An arrow leads from each result to what takes it, and only one from or to all the heads of a group. */
function linksOf(units: readonly Unit[], clearance: number): Link[] {
  const holderOf = new Map(units.flatMap((unit) => unit.cubes.map((cube) => [cube.number, unit])));
  return units.flatMap((unit) => {
    const sources = new Set(unit.cubes.flatMap(({ product }) => product.from).map((place) => holderOf.get(place)));
    return [...sources].flatMap((source): Link[] => {
      const [cube, another] = source?.cubes ?? [];
      if (!source || !cube) {
        return [];
      }
      const y = another ? -source.y - source.height / 2 : cube.corner.y - cube.size.y / 2;
      const start = { x: source.x + source.width + clearance, y, z: 0 };
      const end = { x: unit.x - clearance, y: -unit.y - unit.height / 2, z: 0 };
      const turn = Math.max(start.x, end.x - 3 * clearance);
      return [{ form: 'flow', points: [start, { ...start, x: turn }, { ...end, x: turn }, end] }];
    });
  });
}

export function arrange(products: readonly Product[], toScale: boolean, gaps = ROOMY): Arrangement {
  const cubes = cubesOf(products, toScale);
  const lengths = cubes.map(({ size }) => Math.max(size.x, size.y, size.z)).sort((a, b) => a - b);
  const length = lengths[Math.floor(lengths.length / 2)] ?? 1;
  const isChain = grouped(products, ({ group }) => group).length > 1;
  const units: Unit[] = [];
  const signs: Sign[] = [];
  let top = 0;
  for (const band of grouped(cubes, ({ product }) => product.band)) {
    const placed = placeBand(band, top, length, isChain ? gaps : { ...gaps, shape: 1.4 });
    const text = band[0]?.product.band;
    if (text) {
      signs.push({ at: { x: -0.15 * length, y: -top, z: 0 }, text, rank: 0, align: 'right' });
    }
    top = Math.max(...placed.map(({ y, height }) => y + height)) + gaps.band * length;
    units.push(...placed);
  }
  for (const { cubes: members, x, y, width } of isChain ? units : []) {
    const group = members[0]?.product.group;
    if (group && members[0]?.product.label.startsWith('head')) {
      // The wall rises to the right as it is first seen, so a text that ends there clears the cubes.
      const at = { x: x + width, y: -y - gaps.head * length, z: 0 };
      signs.push({ at, text: `${group}, by head`, rank: 0, align: 'right' });
    }
  }
  return { cubes, signs, links: linksOf(units, (gaps.step * length) / 6) };
}
