import type { Point, RouteHop, Solid } from '../../api/types';
import { fixedScene } from '../../space/fixed';
import { colorOn } from '../../space/gauge/colors';
import { boxAround, moved } from '../../space/geometry';
import type { Scene } from '../../space/scene';
import { formatPlural } from '../../ui/format';
import { type Fan, GATE_HALF_WIDTH, type Spoke } from './fans';
import { describeLoad, formatGate, formatLoad, LOAD_GAUGE, listExperts, loadOf, shadeOf, unusedOf } from './load';

const FRONT = { x: 0, y: 0, z: 1 };
const DIAGONAL = { x: 1, y: 1, z: 1 };
const PLAIN = {
  caption: '',
  block: 'moe',
  members: '',
  inside: 0,
  health: { indexed: 0, unreadable: 0, nonFinite: 0 },
};

function around(at: Point, half: Point, scale = 1): Pick<Solid, 'min' | 'max'> {
  return { min: moved(at, half, -scale), max: moved(at, half, scale) };
}

function gateSolid({ layer, gate, gateHeight }: Fan): Solid {
  const half = { x: GATE_HALF_WIDTH, y: gateHeight / 2, z: GATE_HALF_WIDTH };
  const label = `Gate of ${layer.label}`;
  return { ...PLAIN, ...around(gate, half), id: layer.gate, address: layer.gate, form: 'block', label };
}

function expertSolid({ layer }: Fan, { expert, at, radius }: Spoke): Solid {
  const load = loadOf(expert, layer.even);
  return {
    ...PLAIN,
    ...around(at, DIAGONAL, radius),
    id: `${layer.gate} ${expert.number}`,
    address: expert.stacked ? '' : expert.address,
    members: expert.stacked ? expert.address : '',
    form: 'sphere',
    label: `Expert ${expert.number} of ${layer.label}`,
    figure: { id: 'load', value: shadeOf(load), text: load > 0 ? formatLoad(load) : 'never used' },
  };
}

function describeGate({ layer }: Fan): string[] {
  const unused = unusedOf(layer);
  return [
    `It sent ${formatPlural(layer.tokens, 'token')} to ${layer.experts.length - unused.length} of ${layer.experts.length} experts`,
    ...(unused.length > 0 ? [`Never used: ${listExperts(unused)}`] : []),
  ];
}

function describeExpert({ layer }: Fan, { expert }: Spoke, hops: readonly RouteHop[]): string[] {
  const chosen = hops.find(({ gate }) => gate === layer.gate)?.experts.find(({ number }) => number === expert.number);
  const lines = describeLoad(expert, layer.tokens, layer.even);
  return chosen ? [...lines, `The selected token’s gate weight: ${formatGate(chosen.weight)}`] : lines;
}

interface Routed {
  scene: Scene;
  solids: ReadonlyMap<Spoke, Solid>;
}

/** The hops are asked for only on hover, so that another token loads no new scene. */
export function routingScene(fans: readonly Fan[], hops: () => readonly RouteHop[]): Routed {
  const solids = new Map<Spoke, Solid>();
  const descriptions = new Map<string, () => string[]>();
  for (const fan of fans) {
    descriptions.set(fan.layer.gate, () => describeGate(fan));
    for (const spoke of fan.spokes) {
      const solid = expertSolid(fan, spoke);
      solids.set(spoke, solid);
      descriptions.set(solid.id, () => describeExpert(fan, spoke, hops()));
    }
  }
  const gates = fans.map(gateSolid);
  const fixed = fixedScene(`routing ${fans.length}`, { solids: [...gates, ...solids.values()] });
  const reach = fans.flatMap(({ gate, title, spokes }) => [
    { ...gate, x: gate.x - 0.4 },
    title,
    ...spokes.map(({ at }) => ({ x: at.x + 1.1, y: at.y - 0.4, z: 0 })),
  ]);
  const scene: Scene = {
    ...fixed,
    seenFrom: FRONT,
    bounds: boxAround(reach),
    namedByLayer: true,
    // An expert of a stack has no node, but the addresses of its parts begin with its own.
    locate: async (address, signal) => {
      const holds = ({ expert }: Spoke) => expert.address !== '' && `${address}/`.startsWith(`${expert.address}/`);
      const holder = [...solids].find(([spoke]) => holds(spoke));
      return holder ? [holder[1]] : fixed.locate(address, signal);
    },
    colorOf: (solid) => (solid.figure ? colorOn(LOAD_GAUGE, solid) : undefined),
    describe: ({ solid }) => descriptions.get(solid?.id ?? '')?.() ?? [],
  };
  return { scene, solids };
}
