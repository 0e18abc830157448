// What can be pointed at: beads, bars, and the ruler of the layers.
import type { Bead, Point, Sign, Solid } from '../../api/types';
import { fixedScene } from '../../space/fixed';
import { moved } from '../../space/geometry';
import { look, rgbOf } from '../../space/look';
import type { Box, Scene } from '../../space/scene';
import { emphasisOf } from '../../space/tools';
import { formatRatio } from '../../ui/format';
import { mixed } from '../heatmap/color/colors';
import { explainBead, shortName } from './beads';
import { beadColor } from './colors';
import { END_VIEW_ROOM } from './endView';
import { type Column, holds, type Layout, type Placed } from './layout';
import { ABOVE, HEIGHT, LENGTH } from './section';
import { lowestFloor, STRIP_HEIGHT, type Strip } from './strips';

const DIAGONAL = { x: 1, y: 1, z: 1 };
const BAR_DEPTH = 0.5;
const RULER_HEIGHT = 1;
const RULER_GAP = 1;
const MOST_NUMBERS = 20;
const NO_HEALTH = { indexed: 0, unreadable: 0, nonFinite: 0, incomparable: 0, measured: 0, explained: 0 };

/** The direction to the camera: nearly face on to two rails, from aside to three, and from above too to more. */
const BEARINGS = {
  wall: { x: 0.08, y: 0.13, z: 1 },
  triangle: { x: -0.2, y: 0.1, z: 1 },
  polygon: { x: -0.15, y: 0.32, z: 1 },
};

interface Drawn {
  solid: Solid;
  bead: Bead;
  color(): string;
}

export const beadId = (address: string) => `bead ${address}`;

function faded(color: string, share: number): string {
  const channels = mixed(rgbOf(color), rgbOf(look.value.ground), share);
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

/** A bar has no address, since the selection's edges would cover its colour. It fades with its bead all the same. */
function barsOf({ id, floor, bars }: Strip): Drawn[] {
  return bars.map(({ placed: { bead, bar }, rise, color }, order) => {
    const end = floor + rise * STRIP_HEIGHT;
    const min = { x: bar.left, y: Math.min(floor, end), z: -BAR_DEPTH };
    const max = { x: bar.right, y: Math.max(floor, end), z: 0 };
    const isFaint = () => ['hidden', 'dimmed'].includes(emphasisOf({ address: bead.address, members: '' }));
    const drawn = drawnOf(`${id} ${order}`, bead, 'block', { min, max }, () => faded(color(), isFaint() ? 0.85 : 0));
    return { ...drawn, solid: { ...drawn.solid, address: '' } };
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
function columnSigns(columns: readonly Column[], y: number): Sign[] {
  const step = [1, 2, 5, 10].find((each) => columns.length <= MOST_NUMBERS * each) ?? 50;
  return columns.flatMap(({ bead, left, right, layer, isOpen }) => {
    const at = { x: (left + right) / 2, y, z: 0 };
    if (isOpen) {
      return { at, text: bead.path, rank: 0 };
    }
    if (layer === undefined) {
      return { at, text: shortName(bead), rank: 3 };
    }
    return layer % step === 0 ? { at, text: String(layer), rank: layer % 10 === 0 ? 1 : 2 } : [];
  });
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
    ...strips.flatMap(({ floor, top }): Sign[] => [tick(floor + STRIP_HEIGHT, top), tick(floor, '0', 3)]),
  ];
}

/** It has room for the rails' names on the left, and for the headline on top. */
function boundsOf(rails: readonly Point[]): Box {
  const bottom = lowestFloor(rails.length) - RULER_GAP - RULER_HEIGHT;
  const left = rails.length > 2 ? -END_VIEW_ROOM : -8;
  return { min: { x: left, y: bottom, z: 0 }, max: { x: LENGTH + 4, y: (1 + ABOVE) * HEIGHT + 3, z: 0 } };
}

interface MorphScene extends Scene {
  /** The node that a solid selects. */
  addressOf(solid: Solid): string;
}

export function morphScene(layout: Layout, strips: readonly Strip[]): MorphScene {
  const { map, rails, columns, placed } = layout;
  const section = rails.length < 3 ? 'wall' : rails.length === 3 ? 'triangle' : 'polygon';
  const rulerTop = (strips.at(-1)?.floor ?? -3) - RULER_GAP;
  const beads = placed.flatMap(beadOf);
  const ruler = columns.map((column) => tickOf(column, rulerTop));
  const drawn = new Map([...beads, ...strips.flatMap(barsOf), ...ruler].map((each) => [each.solid.id, each]));
  const signs = [...scaleSigns(layout, strips), ...columnSigns(columns, rulerTop - RULER_HEIGHT - 1.6)];
  const solids = [...drawn.values()].map(({ solid }) => solid);
  return {
    ...fixedScene(`morph ${section}`, { solids, signs }),
    locate: async (address) =>
      [...beads, ...ruler].flatMap(({ solid }) => (holds(solid.address, address) ? [solid] : [])).slice(0, 1),
    seenFrom: BEARINGS[section],
    bounds: boundsOf(rails),
    floor: 'z',
    namedByLayer: true,
    addressOf: ({ id }) => drawn.get(id)?.bead.address ?? '',
    colorOf: ({ id }) => drawn.get(id)?.color(),
    describe: ({ solid }) => {
      const bead = drawn.get(solid?.id ?? '')?.bead;
      return bead ? explainBead(bead, map.parents) : [];
    },
  };
}
