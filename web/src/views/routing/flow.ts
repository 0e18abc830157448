// The bands from each gate to its experts, and the selected token's path over them.
import { signal } from '@preact/signals';
import { Group } from 'three';
import type { RouteHop, Solid } from '../../api/types';
import { colorAt } from '../../space/gauge/colors';
import type { Pixel } from '../../space/geometry';
import { look } from '../../space/look';
import type { Frame, Layer } from '../../space/scene';
import { emphasisOf, isShown } from '../../space/tools';
import { EVEN_RADIUS, type Fan, GATE_HALF_WIDTH, type Spoke } from './fans';
import { formatGate, formatLoad, LOAD_GAUGE, loadOf, shadeOf } from './load';
import { drawBand, drawCross, drawRing, write } from './pen';
import { flowBy } from './settings';

/** Below so many pixels between experts, a layer is drawn without bands, and below so many without numbers. */
const [BANDED_PITCH, LEAST_PITCH] = [6, 14];
/** From so many on, a load fits beside a ball. */
const ROOMY_PITCH = 30;
/** The width of a band with a gate weight of 1, in the scene's units. */
const PATH_WIDTH = 0.3;

interface Placed {
  spoke: Spoke;
  at: Pixel;
  isDimmed: boolean;
}

/** A fan as it lands on the screen. Unit is the pixels between two experts. */
interface Projected {
  fan: Fan;
  gate: Pixel;
  unit: number;
  placed: Placed[];
}

export class RoutingLayer implements Layer {
  readonly object = new Group();
  readonly drawn = signal<{ fans: readonly Fan[]; solids: ReadonlyMap<Spoke, Solid> }>({ fans: [], solids: new Map() });
  readonly hops = signal<readonly RouteHop[]>([]);

  attach(): void {}
  update(): void {}
  dispose(): void {}

  bytes(): number {
    return 0;
  }

  annotate(pen: CanvasRenderingContext2D, frame: Frame): void {
    const hops = this.hops.value;
    const fans = this.drawn.value.fans.flatMap((fan) => this.project(fan, frame) ?? []);
    const inView = fans.filter((each) => isInView(each, frame));
    for (const each of inView) {
      if (isShown('links') && each.unit >= BANDED_PITCH) {
        drawLoads(pen, each, hops.length > 0 ? 0.22 : 0.75);
      }
      markExperts(pen, each);
    }
    fans.forEach((each, place) => {
      const hop = hops.find(({ gate }) => gate === each.fan.layer.gate);
      const next = fans[place + 1];
      if (hop) {
        drawHop(pen, frame, each, hop, next?.fan.gate.y === each.fan.gate.y ? next : undefined);
      }
    });
    for (const each of isShown('labels') ? inView : []) {
      label(pen, frame, each, hops.length === 0);
    }
  }

  private project(fan: Fan, frame: Frame): Projected | undefined {
    const gate = frame.project(fan.gate);
    const placed = fan.spokes.flatMap((spoke) => {
      const solid = this.drawn.value.solids.get(spoke);
      const emphasis = solid && emphasisOf(solid);
      const at = frame.project(spoke.at);
      return at && emphasis !== 'hidden' ? [{ spoke, at, isDimmed: emphasis === 'dimmed' }] : [];
    });
    return gate && { fan, gate, unit: frame.scaleAt(fan.gate), placed };
  }
}

function isInView({ gate, placed }: Projected, { width, height }: Frame): boolean {
  return [gate, ...placed.map(({ at }) => at)].some(({ x, y }) => x > 0 && x < width && y > 0 && y < height);
}

/** The bands share the gate's height between them, in the order of the heights that they go to. */
function drawLoads(pen: CanvasRenderingContext2D, { fan, gate, unit, placed }: Projected, opacity: number): void {
  const amountOf = ({ expert }: Spoke) => (flowBy.value === 'tokens' ? expert.tokens : Math.abs(expert.weight));
  const total = fan.spokes.reduce((sum, spoke) => sum + amountOf(spoke), 0);
  const height = fan.gateHeight * unit;
  let top = gate.y - height / 2;
  for (const { spoke, at, isDimmed } of placed.toSorted((a, b) => a.at.y - b.at.y)) {
    const width = (height * amountOf(spoke)) / total;
    if (width > 0) {
      drawBand(pen, {
        from: { x: gate.x + GATE_HALF_WIDTH * unit, y: top + width / 2 },
        to: { x: at.x - spoke.radius * unit, y: at.y },
        width,
        color: bandColor(loadOf(spoke.expert, fan.layer.even)),
        // A band under a pixel wide is drawn wider, and so fainter.
        opacity: opacity * Math.min(width, 1) * (isDimmed ? 0.2 : 1),
      });
      top += width;
    }
  }
}

/** The gauge's middle is too near the ground for a thin band. */
function bandColor(load: number): string {
  return `color-mix(in srgb, ${colorAt(LOAD_GAUGE, shadeOf(load))} 75%, ${look.value.muted})`;
}

function markExperts(pen: CanvasRenderingContext2D, { unit, placed }: Projected): void {
  for (const { spoke, at } of placed) {
    if (spoke.expert.tokens === 0) {
      drawCross(pen, at, Math.max(0.15 * unit, 1.5));
    }
    if (unit >= ROOMY_PITCH) {
      drawRing(pen, at, EVEN_RADIUS * unit);
    }
  }
}

function drawHop(pen: CanvasRenderingContext2D, frame: Frame, of: Projected, hop: RouteHop, next?: Projected): void {
  const { gate, unit, placed } = of;
  const { accent } = look.value;
  for (const { number, weight } of hop.experts) {
    const { spoke, at } = placed.find((each) => each.spoke.expert.number === number) ?? {};
    if (!spoke || !at) {
      continue;
    }
    const band = { width: Math.max(Math.min(Math.abs(weight ?? 0), 1) * PATH_WIDTH * unit, 1.25), color: accent };
    const from = { x: gate.x + GATE_HALF_WIDTH * unit, y: gate.y };
    drawBand(pen, { ...band, opacity: 0.95, from, to: { x: at.x - spoke.radius * unit, y: at.y } });
    if (next) {
      const to = { x: next.gate.x - GATE_HALF_WIDTH * unit, y: next.gate.y };
      drawBand(pen, { ...band, opacity: 0.55, from: { x: at.x + spoke.radius * unit, y: at.y }, to });
    }
    if (unit >= LEAST_PITCH) {
      const beside = {
        x: at.x - Math.max(spoke.radius, EVEN_RADIUS) * unit - 3,
        y: at.y + (at.y > gate.y ? 1 : -1) * (band.width / 2 + 9),
      };
      write(pen, frame, formatGate(weight), beside, { color: accent, align: 'right', isBold: true });
    }
  }
}

/** Loads are left out where a token’s path would run through them. */
function label(pen: CanvasRenderingContext2D, frame: Frame, { fan, unit, placed }: Projected, hasLoads: boolean): void {
  const { text, muted, error } = look.value;
  const title = frame.project(fan.title);
  if (title) {
    write(pen, frame, fan.layer.label, title, { color: text, align: 'center', isBold: true });
  }
  const isColumn = fan.spokes.every(({ at }) => at.x === fan.spokes[0]?.at.x);
  for (const { spoke, at } of unit >= (isColumn ? LEAST_PITCH : ROOMY_PITCH) ? placed : []) {
    const { expert, radius } = spoke;
    write(pen, frame, String(expert.number), expert.tokens > 0 ? at : { ...at, y: at.y - 0.15 * unit - 7 }, {
      color: text,
      align: 'center',
      isBold: true,
    });
    if (isColumn && unit >= ROOMY_PITCH && (hasLoads || expert.tokens === 0)) {
      const beside = { x: at.x + Math.max(radius, EVEN_RADIUS) * unit + 4, y: at.y };
      const load = expert.tokens > 0 ? formatLoad(loadOf(expert, fan.layer.even)) : 'never used';
      write(pen, frame, load, beside, { color: expert.tokens > 0 ? muted : error, align: 'left' });
    }
  }
}
