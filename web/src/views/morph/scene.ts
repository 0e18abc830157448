// What can be pointed at: beads, bars, and the ruler of the layers.
import type { Bead, Point, Sign, Solid } from '../../api/types';
import { fixedScene } from '../../space/fixed';
import { moved } from '../../space/geometry';
import { blend, look, rgbOf } from '../../space/look';
import type { Box, Scene } from '../../space/scene';
import { formatRatio } from '../../ui/format';
import { explainBead } from './beads';
import { beadColor } from './colors';
import { type Column, holds, type Layout, type Placed } from './layout';
import { ABOVE, HEIGHT, LENGTH } from './section';
import { LOWEST_FLOOR, STRIP_HEIGHT, type Strip } from './strips';

const DIAGONAL = { x: 1, y: 1, z: 1 };
const BAR_DEPTH = 0.5;
const RULER_HEIGHT = 1;
const RULER_GAP = 1;
const NO_HEALTH = { indexed: 0, unreadable: 0, nonFinite: 0, incomparable: 0, measured: 0, explained: 0 };

/** The directions to the camera: nearly face on to two rails, and from aside where they span a solid. */
const FACING = { x: 0.1, y: 0.14, z: 1 };
const ASKANCE = { x: -0.42, y: 0.42, z: 1 };

interface Drawn {
  solid: Solid;
  bead: Bead;
  color(): string;
}

export const beadId = (address: string) => `bead ${address}`;

function faded(color: string, share: number): string {
  const channels = blend(rgbOf(color), rgbOf(look.value.ground), share);
  return `rgb(${channels.map((channel) => Math.round(255 * channel)).join()})`;
}

function drawnOf(id: string, bead: Bead, form: Solid['form'], box: Box, color: () => string): Drawn {
  const { address, path, block } = bead;
  const solid = {
    id,
    address,
    members: '',
    ...box,
    form,
    label: path,
    caption: '',
    block,
    health: NO_HEALTH,
    inside: 0,
  };
  return { solid, bead, color: () => (bead.standing === 'waiting' ? faded(color(), 0.55) : color()) };
}

function beadOf(placed: Placed): Drawn[] {
  const { bead, spot, radius } = placed;
  if (!spot) {
    return [];
  }
  const box = { min: moved(spot.at, DIAGONAL, -radius), max: moved(spot.at, DIAGONAL, radius) };
  return [drawnOf(beadId(bead.address), bead, 'sphere', box, () => beadColor(placed))];
}

function barsOf({ id, floor, bars }: Strip): Drawn[] {
  return bars.map(({ placed: { bead, bar }, rise, color }) => {
    const min = { x: bar.left, y: floor, z: -BAR_DEPTH };
    const max = { x: bar.right, y: floor + rise * STRIP_HEIGHT, z: 0 };
    return drawnOf(`${id} ${bead.address}`, bead, 'block', { min, max }, color);
  });
}

function tickOf({ bead, left, right, layer }: Column, top: number): Drawn {
  const gap = Math.min(0.06 * (right - left), 0.2);
  const box = { min: { x: left + gap, y: top - RULER_HEIGHT, z: -BAR_DEPTH }, max: { x: right - gap, y: top, z: 0 } };
  return drawnOf(`column ${bead.address}`, bead, 'block', box, () =>
    faded(look.value.text, layer === undefined ? 0.86 : 0.72),
  );
}

/** Where there is no room for all, the opened column and the round numbers stay. */
function columnSign({ bead, left, right, layer, isOpen }: Column, y: number): Sign {
  const at = { x: (left + right) / 2, y, z: 0 };
  if (isOpen) {
    return { at, text: bead.path, rank: 0 };
  }
  if (layer === undefined) {
    return { at, text: bead.label, rank: 3 };
  }
  return { at, text: String(layer), rank: layer % 10 === 0 ? 1 : layer % 5 === 0 ? 2 : 4 };
}

function scaleSigns({ rails, farthest }: Layout, strips: readonly Strip[]): Sign[] {
  const tick = (y: number, text: string, rank = 1): Sign => ({
    at: { x: LENGTH + 0.8, y, z: 0 },
    text,
    rank,
    align: 'left',
  });
  const format = (share: number) => (rails.length === 1 ? formatRatio(share * farthest) : String(share));
  const positions = rails.length > 2 ? [] : [0, 1, 0.5, 0.25, 0.75];
  return [
    ...positions.map((share) => tick(share * HEIGHT, format(share), 2)),
    ...strips.flatMap(({ floor, title, top }): Sign[] => [
      { at: { x: 0, y: floor + STRIP_HEIGHT + 1.5, z: 0 }, text: title, rank: 1, align: 'left' },
      tick(floor + STRIP_HEIGHT, top),
      tick(floor, '0', 3),
    ]),
  ];
}

function boundsOf(rails: readonly Point[]): Box {
  const depth = Math.max(...rails.map(({ z }) => z));
  const bottom = LOWEST_FLOOR - RULER_GAP - RULER_HEIGHT - 1;
  return { min: { x: 0, y: bottom, z: -0.3 * depth }, max: { x: LENGTH, y: (1 + ABOVE) * HEIGHT + 2, z: 0.3 * depth } };
}

export function morphScene(layout: Layout, strips: readonly Strip[]): Scene {
  const { map, rails, columns, placed } = layout;
  const rulerTop = (strips.at(-1)?.floor ?? -3) - RULER_GAP;
  const beads = placed.flatMap(beadOf);
  const ruler = columns.map((column) => tickOf(column, rulerTop));
  const drawn = new Map([...beads, ...strips.flatMap(barsOf), ...ruler].map((each) => [each.solid.id, each]));
  const signs = [
    ...scaleSigns(layout, strips),
    ...columns.map((each) => columnSign(each, rulerTop - RULER_HEIGHT - 1.4)),
  ];
  const solids = [...drawn.values()].map(({ solid }) => solid);
  return {
    ...fixedScene(rails.length > 2 ? 'morph of many' : 'morph', { solids, signs }),
    locate: async (address) =>
      [...beads, ...ruler].flatMap(({ solid }) => (holds(solid.address, address) ? [solid] : [])).slice(0, 1),
    seenFrom: rails.length > 2 ? ASKANCE : FACING,
    bounds: boundsOf(rails),
    floor: 'z',
    namedByLayer: true,
    colorOf: ({ id }) => drawn.get(id)?.color(),
    describe: ({ solid }) => {
      const bead = drawn.get(solid?.id ?? '')?.bead;
      return bead ? explainBead(bead, map.parents) : [];
    },
  };
}
