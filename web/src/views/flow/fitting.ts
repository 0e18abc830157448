// Hangs a stage's products in a rectangle of the wall, as large as they can be.
import type { Point, Product } from '../../api/types';
import { boxAround, cornersOf, sizeOf } from '../../space/geometry';
import { type Arrangement, arrange, type Spacing } from '../../space/matmul/arrangement';
import { planesOf } from '../../space/matmul/scene';

/** No cube's edge is longer, however few there are. */
const LONGEST_EDGE = 44;
const TIGHT: Spacing = { head: 0.45, unit: 0.55, step: 0.7, band: 0.5, shape: 1.5 };

interface Room {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Puts each block after the one before it, and not under it. */
function inOneBand(products: readonly Product[]): Product[] {
  const bands = [...new Set(products.map(({ band }) => band))];
  return products.map((product) => {
    return { ...product, band: '', step: bands.indexOf(product.band) * products.length + product.step };
  });
}

function fitted({ cubes, links, signs }: Arrangement, { left, top, width, height }: Room) {
  const taken = boxAround(planesOf(cubes, '').flatMap(cornersOf));
  const size = sizeOf(taken);
  const longest = Math.max(...cubes.flatMap(({ size: { x, y, z } }) => [x, y, z]));
  const factor = Math.min(width / size.x, height / size.y, LONGEST_EDGE / longest);
  const scaled = ({ x, y, z }: Point): Point => ({ x: x * factor, y: y * factor, z: z * factor });
  const placed = ({ x, y, z }: Point): Point => ({
    x: left + width / 2 + (x - taken.min.x - size.x / 2) * factor,
    y: top - height / 2 + (y - taken.min.y - size.y / 2) * factor,
    z: z * factor,
  });
  return {
    factor,
    cubes: cubes.map((cube) => ({ ...cube, corner: placed(cube.corner), size: scaled(cube.size) })),
    links: links.map((link) => ({ ...link, points: link.points.map(placed) })),
    signs: signs.map((sign) => ({ ...sign, at: placed(sign.at) })),
  };
}

export function fitProducts(products: readonly Product[], room: Room): Arrangement {
  if (products.length === 0) {
    return { cubes: [], links: [], signs: [] };
  }
  const stacked = fitted(arrange(products, false, TIGHT), room);
  const inRow = fitted(arrange(inOneBand(products), false, TIGHT), room);
  return inRow.factor > stacked.factor ? inRow : stacked;
}
