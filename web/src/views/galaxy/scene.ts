import type { ExpertLayer, Galaxy, Roster, Sign, Solid } from '../../api/types';
import { metricOf } from '../../context/figures';
import { fixedScene } from '../../space/fixed';
import { colorOn } from '../../space/gauge/colors';
import type { Hit, Scene } from '../../space/scene';
import { formatScore } from '../analysis/grid';
import { type Body, isCrowd, type Sky, scoreName } from './sky';

/** The two axes along which the experts differ most lie nearly across the picture. */
const SEEN_FROM = { x: 0.07, y: 0.1, z: 1 };
const FRONT = { x: 0, y: 0, z: 1 };

function describe({ expert, nearest }: Body, layer: ExpertLayer, galaxy: Galaxy | undefined): string[] {
  const lines = [`Expert ${expert.number} of ${layer.label}${expert.stacked ? ', in a stack' : ''}`];
  for (const figure of new Map([expert.color, expert.size].map((each) => [each?.id, each])).values()) {
    if (figure) {
      lines.push(`${metricOf(figure.id).label} ${figure.text}`);
    }
  }
  if (!galaxy) {
    return lines;
  }
  if (!galaxy.stars.some(({ number }) => number === expert.number)) {
    return [...lines, 'Its weights are all 0 or cannot be read, so it is like no other.'];
  }
  return [...lines, ...nearest.map(({ b, value }) => `${scoreName(galaxy)} with expert ${b}: ${formatScore(value)}`)];
}

function rowStarts(bodies: readonly Body[]): Sign[] {
  const starts = bodies.filter(({ at }) => at.x === bodies[0]?.at.x);
  return starts.map(({ at, solid }) => ({ at: { ...at, x: at.x - 1 }, text: solid.label, rank: 1, align: 'right' }));
}

export function galaxyScene(layer: ExpertLayer, roster: Roster, galaxy: Galaxy | undefined, sky: Sky): Scene {
  const bodies = [...sky.bodies.values()];
  const solids = bodies.map(({ solid }) => solid);
  const signs = !galaxy && isCrowd(sky.bodies) ? rowStarts(bodies) : [];
  return {
    ...fixedScene(`galaxy ${roster.layer} ${galaxy?.by ?? 'unplaced'}`, { solids, signs }),
    seenFrom: galaxy ? SEEN_FROM : FRONT,
    packed: isCrowd(sky.bodies),
    // An expert of a stack has no node, but the addresses of its parts begin with its own.
    locate: async (address) =>
      bodies.filter(({ expert }) => `${address}/`.startsWith(`${expert.address}/`)).map(({ solid }) => solid),
    // A ball has no edges, so in the colour of an unknown figure it would vanish. It keeps its block's tint.
    colorOf: (solid: Solid) => (solid.figure ? colorOn(sky.gauge, solid) : undefined),
    describe: ({ solid }: Hit) => {
      const body = solid && sky.bodies.get(Number(solid.id));
      return body ? describe(body, layer, galaxy) : [];
    },
  };
}
