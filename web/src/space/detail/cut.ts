// Level of detail: how far a scene's tree is opened for one picture.
import type { Contents, Link, Sign, Solid } from '../../api/types';
import type { Lens } from '../camera/lens';
import { AXES, boxAround, grown, overlap, sizeOf } from '../geometry';
import type { Box, Emphasis, Rect } from '../scene';
import { TOP, type Wanted } from './tree';

/** The most boxes, spheres, floors and pieces of line in one picture. */
export const INSTANCE_BUDGET = 20_000;
/** The most selected solids that get a cage of 12 lines. The rest only have their edges lit. */
export const MOST_CAGES = 100;
/** A floor and its four sides. */
const FRAME_COST = 5;

export const USUAL_GRAIN = 20;
/** An open solid closes a little later than it opened, so that it does not flicker at the threshold. */
const HYSTERESIS = 0.85;
/** No solid is drawn thinner than this many pixels, or a vector would vanish beside its matrix. */
const THINNEST = 1.25;

/** A solid in view. */
export interface Seen {
  solid: Solid;
  emphasis: Emphasis;
  /** As it is drawn and picked. */
  box: Box;
  rect: Rect;
  /** How many solids it lies in. */
  depth: number;
  parent: Seen | undefined;
}

export interface Cut {
  closed: Seen[];
  opened: Seen[];
  links: { link: Link; dimmed: boolean }[];
  signs: Sign[];
  wanted: Wanted[];
  /** Some solid in view is left closed or out for the budget's sake. */
  limited: boolean;
}

export interface Cutting {
  lens: Lens;
  grain: number;
  contentsOf(id: string): Contents | undefined;
  emphasisOf(solid: Solid): Emphasis;
  /** The ids that open however small they are, and those that were open in the last picture. */
  forced: ReadonlySet<string>;
  wereOpen: ReadonlySet<string>;
}

/** The side of the square, in pixels, that each solid inside would have. It does not change in an orbit. */
function roomInside(solid: Solid, scale: number): number {
  const { x, y, z } = sizeOf(solid);
  return scale * Math.sqrt(Math.max(x * y, y * z, x * z) / solid.inside);
}

function thickened(solid: Solid, scale: number): Box {
  const box = { min: { ...solid.min }, max: { ...solid.max } };
  for (const axis of AXES) {
    const lack = THINNEST / scale - (solid.max[axis] - solid.min[axis]);
    const wouldBuryFace = solid.face?.down[axis] === 0 && solid.face.across[axis] === 0;
    if (lack > 0 && !wouldBuryFace) {
      box.min[axis] -= lack / 2;
      box.max[axis] += lack / 2;
    }
  }
  return box;
}

class Cutter {
  readonly cut: Cut = {
    closed: [],
    opened: [],
    links: [],
    signs: [],
    wanted: [{ id: TOP, inside: 0 }],
    limited: false,
  };
  private left = INSTANCE_BUDGET - 12 * MOST_CAGES;
  private readonly view: Rect;

  constructor(private readonly cutting: Cutting) {
    this.view = grown(cutting.lens.rect, 2);
  }

  /** Goes down level by level, the largest first, so that the budget runs out on the finest detail. */
  run(): Cut {
    const top = this.cutting.contentsOf(TOP);
    let level = top ? this.show(top, undefined) : [];
    while (level.length > 0) {
      const ranked = level.map((seen) => ({ seen, urge: this.urgeOf(seen.solid) })).sort((a, b) => b.urge - a.urge);
      level = ranked.flatMap(({ seen, urge }) => (urge >= 1 ? this.open(seen) : this.close(seen)));
    }
    return this.cut;
  }

  /** A solid opens from 1 up. */
  private urgeOf(solid: Solid): number {
    const { lens, grain, forced, wereOpen } = this.cutting;
    if (solid.inside === 0) {
      return 0;
    }
    if (forced.has(solid.id)) {
      return Number.MAX_VALUE;
    }
    return roomInside(solid, lens.scaleOf(solid)) / (wereOpen.has(solid.id) ? grain * HYSTERESIS : grain);
  }

  private close(seen: Seen): Seen[] {
    this.cut.closed.push(seen);
    return [];
  }

  private open(seen: Seen): Seen[] {
    const { id, inside } = seen.solid;
    if (inside + FRAME_COST > this.left) {
      this.cut.limited = true;
      return this.close(seen);
    }
    this.cut.wanted.push({ id, inside });
    const contents = this.cutting.contentsOf(id);
    if (!contents) {
      // Its share is set aside, so that no more is fetched than can be shown.
      this.left -= inside;
      return this.close(seen);
    }
    this.left -= FRAME_COST - 1;
    this.cut.opened.push(seen);
    return this.show(contents, seen);
  }

  private show({ solids, links, signs }: Contents, parent: Seen | undefined): Seen[] {
    const depth = parent ? parent.depth + 1 : 0;
    const { lens, emphasisOf } = this.cutting;
    const shown: Seen[] = [];
    for (const solid of solids) {
      const rect = this.rectInView(solid);
      const emphasis = rect && emphasisOf(solid);
      if (rect && emphasis && emphasis !== 'hidden' && this.spend(solid.form === 'frame' ? FRAME_COST : 1)) {
        shown.push({ solid, emphasis, box: thickened(solid, lens.scaleOf(solid)), rect, depth, parent });
      }
    }
    for (const link of links) {
      if (this.rectInView(boxAround(link.points)) && this.spend(link.points.length)) {
        this.cut.links.push({ link, dimmed: parent?.emphasis === 'dimmed' });
      }
    }
    for (const sign of signs) {
      this.cut.signs.push(sign);
    }
    return shown;
  }

  private rectInView(box: Box): Rect | undefined {
    const rect = this.cutting.lens.rectOf(box);
    return rect && overlap(rect, this.view) ? rect : undefined;
  }

  private spend(instances: number): boolean {
    if (instances > this.left) {
      this.cut.limited = true;
      return false;
    }
    this.left -= instances;
    return true;
  }
}

export function cutScene(cutting: Cutting): Cut {
  return new Cutter(cutting).run();
}

/** Those that are drawn as a floor with an outline. */
export function framesOf({ opened, closed }: Cut): Seen[] {
  return [...opened, ...closed.filter(({ solid }) => solid.form === 'frame')];
}

/** Whether a solid is selected other than by lying in a selected one. */
export function isSelectedItself({ emphasis, parent }: Seen): boolean {
  return emphasis === 'selected' && parent?.emphasis !== 'selected';
}
