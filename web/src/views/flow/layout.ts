// The wall: the whole pass along the top, and under it the open stage with its modules and its products.
import type { Contents, Flow, Link, Solid } from '../../api/types';
import type { Cube } from '../../space/matmul/cube';
import { planesOf } from '../../space/matmul/scene';
import type { Box } from '../../space/scene';
import { fitProducts } from './fitting';
import { type Extent, type Ribbon, ribbonOf } from './ribbon';
import type { Scale } from './scale';

export const OPEN_STAGE = 'open';

const WIDTH = 124;
const MARGIN = 3;

/** Heights, for a trace with values and for one with only statistics. They are the same for every stage and step. */
const HEIGHTS = {
  full: { pass: { rise: 7, drop: 4.5 }, gap: 7, modules: { rise: 4.5, drop: 3.5 }, products: 58 },
  light: { pass: { rise: 26, drop: 0 }, gap: 7, modules: { rise: 26, drop: 0 }, products: 0 },
};
/** The room above a ribbon's bars for their figures, and under it for its names. */
const CLEARANCE = { above: 4, below: 5 };

export interface Wall {
  pass: Ribbon;
  modules: Ribbon;
  cubes: Cube[];
  /** The open stage's outline, the top of the scene, and what the outline holds. */
  frame: Solid;
  top: Contents;
  inside: Contents;
  bounds: Box;
}

/** Two lines from a stage in the pass to the corners of its enlargement. */
function leadsTo(frame: Solid, pass: Ribbon, open: number): Link[] {
  const post = pass.posts[open];
  if (!post) {
    return [];
  }
  const { bar, foot } = post;
  const sides: [from: number, to: number][] = [
    [bar.min.x, frame.min.x],
    [bar.max.x, frame.max.x],
  ];
  return sides.map(([from, to]) => ({
    form: 'guide',
    points: [
      { ...foot, x: from },
      { x: from, y: foot.y - 3, z: 0 },
      { x: to, y: frame.max.y, z: frame.min.z },
    ],
  }));
}

export function wallOf(flow: Flow, scale: Scale): Wall {
  const heights = flow.hasValues ? HEIGHTS.full : HEIGHTS.light;
  const pass = ribbonOf('pass', flow.stages, { left: 0, width: WIDTH, base: 0, ...heights.pass }, scale);
  const top = -heights.pass.drop - heights.gap;
  const within = { left: MARGIN, width: WIDTH - 3 * MARGIN };
  const row: Extent = { ...within, base: top - CLEARANCE.above - heights.modules.rise, ...heights.modules };
  const open = flow.stages[flow.open];
  // A stage that is a single module with no product shows its own output, as large as there is room for.
  const isBare = flow.modules.length === 0 && flow.products.length === 0;
  const alone = { ...row, widest: WIDTH, drop: heights.products && heights.products - CLEARANCE.below };
  const modules = isBare
    ? ribbonOf('module', open ? [open] : [], alone, scale)
    : ribbonOf('module', flow.modules, row, scale);

  const below = row.base - row.drop - CLEARANCE.below;
  const bottom = below - heights.products;
  const productsTop = (flow.modules.length > 0 ? below : top - CLEARANCE.above) - MARGIN;
  const { cubes, links, signs } = fitProducts(flow.products, {
    left: 3.5 * MARGIN,
    top: productsTop,
    width: WIDTH - 5.5 * MARGIN,
    height: productsTop - bottom - CLEARANCE.below,
  });
  const solids = [...modules.solids, ...planesOf(cubes, '')];
  const back = Math.min(-1, ...solids.map(({ min }) => min.z)) - 0.2;

  const frame: Solid = {
    id: OPEN_STAGE,
    address: open?.group ?? '',
    members: '',
    min: { x: 0, y: bottom, z: back },
    max: { x: WIDTH, y: top, z: 1 },
    form: 'frame',
    label: open?.label ?? '',
    caption: open?.class ?? '',
    block: '',
    health: { indexed: 0, unreadable: 0, nonFinite: 0 },
    inside: solids.length,
  };
  return {
    pass,
    modules,
    cubes,
    frame,
    top: {
      solids: [...pass.solids, frame],
      links: [...pass.links, ...leadsTo(frame, pass, flow.open)],
      signs: pass.signs,
    },
    inside: { solids, links: [...modules.links, ...links], signs: [...modules.signs, ...signs] },
    bounds: {
      min: { x: -MARGIN, y: bottom, z: 0 },
      max: { x: WIDTH + 3 * MARGIN, y: heights.pass.rise + CLEARANCE.above, z: 0 },
    },
  };
}
