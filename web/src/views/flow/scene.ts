import type { Contents, Solid } from '../../api/types';
import { colorOn } from '../../space/gauge/colors';
import { look } from '../../space/look';
import { describePlane, lineName } from '../../space/matmul/scene';
import type { Hit, Scene } from '../../space/scene';
import { formatCount, formatValue } from '../../ui/format';
import { OPEN_STAGE, type Wall } from './layout';
import type { Post } from './ribbon';
import type { Scale } from './scale';

/** Nearer to the front than the MatMul view is, since this wall is wide. */
const SEEN_FROM = { x: -0.27, y: 0.22, z: 1 };
const NOTHING: Contents = { solids: [], links: [], signs: [] };

export function postOf({ pass, modules }: Wall, solid: Solid | undefined): Post | undefined {
  return [...pass.posts, ...modules.posts].find(({ bar, sheet }) => solid && [bar.id, sheet?.id].includes(solid.id));
}

/** The row of a station's heatmap that a hit is on. */
export function rowOn({ sheet, station }: Post, hit: Hit): number | undefined {
  if (!sheet || hit.solid?.id !== sheet.id) {
    return undefined;
  }
  const share = (sheet.max.y - hit.point.y) / (sheet.max.y - sheet.min.y);
  return Math.max(0, Math.min(Math.floor(share * station.rows.length), station.rows.length - 1));
}

function describePost(post: Post, hit: Hit, names: readonly string[]): string[] {
  const { absMax, rms, gradient, nonFinite, rows } = post.station;
  const figures = Object.entries({ largest: absMax, RMS: rms, gradient });
  const row = rowOn(post, hit);
  return [
    row !== undefined && rows.named ? lineName(rows, row, names) : '',
    figures.flatMap(([name, figure]) => (figure === null ? [] : `${name} ${formatValue(figure)}`)).join(', '),
    nonFinite > 0 ? `NaN or Inf: ${formatCount(nonFinite)}` : '',
  ].filter(Boolean);
}

/** Its key never changes, so the camera stays through stages and steps. */
export function sceneOf(wall: Wall, scale: Scale, names: readonly string[]): Scene {
  const { top, inside, frame, bounds, cubes } = wall;
  const posts = [...wall.pass.posts, ...wall.modules.posts];
  const broken = new Set(posts.filter(({ station }) => station.nonFinite > 0).map(({ bar }) => bar.id));
  const contents = new Map([
    ['', top],
    [OPEN_STAGE, inside],
  ]);
  return {
    key: 'flow',
    open: async (ids) => ids.map((id) => contents.get(id) ?? NOTHING),
    locate: async (address) => {
      const shown = inside.solids.findLast(
        (solid) => solid.address === address || solid.address === `${address}/output`,
      );
      return shown && address !== frame.address ? [frame, shown] : [frame];
    },
    colorOf: (solid) => {
      if (broken.has(solid.id)) {
        return look.value.nonFinite;
      }
      return solid.figure && colorOn(scale.gauge, solid);
    },
    describe: (hit) => {
      const post = postOf(wall, hit.solid);
      return post ? describePost(post, hit, names) : describePlane(cubes, hit, names);
    },
    seenFrom: SEEN_FROM,
    bounds,
    floor: 'z',
    grain: 0.01,
    namedByLayer: true,
    framesSelection: true,
  };
}
