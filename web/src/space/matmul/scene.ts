import type { Extent, Product, Solid } from '../../api/types';
import { expressionOf } from '../../context/spot';
import { formatCount } from '../../ui/format';
import { fixedScene } from '../fixed';
import { boxAround, cellsOn, cornersOf, moved, sizeOf } from '../geometry';
import type { Hit, Scene } from '../scene';
import { type Arrangement, SEEN_FROM } from './arrangement';
import { type Cube, extentsOf, faceOf, OUTWARDS, placeAt, SIDES, type Side, sheetOf } from './cube';

/** A plane is a slab of this share of its cube's shortest edge, on the inside of its face. */
const THICKNESS = 0.004;
/** The first picture has this share of room round the cubes, for the texts along their edges. */
const ROOM = { alone: 0.1, many: 0.02 };

export function shapeOf(product: Product, side: Side): string {
  return extentsOf(product, side)
    .map(({ length }) => formatCount(length))
    .join(' × ');
}

/** Names a line of an axis: by its token, if it has one. */
export function lineName(extent: Extent, line: number, names: readonly string[]): string {
  const name = extent.named ? names[(extent.first ?? 0) + line] : undefined;
  return name === undefined ? `${extent.meaning} ${line}`.trim() : `“${name}”`;
}

export function idOf(cube: Cube, side: Side): string {
  return `${cube.number}/${side}`;
}

function solidOf(cube: Cube, side: Side, selected: string): Solid {
  const { label, reference, ready } = cube.product[side];
  const sheet = sheetOf(cube, side);
  const corners = cellsOn(sheet, { row: 0, col: 0, rows: sheet.rows, cols: sheet.cols });
  const thickness = THICKNESS * Math.min(cube.size.x, cube.size.y, cube.size.z);
  return {
    id: idOf(cube, side),
    address: expressionOf(reference) === undefined || reference === selected ? reference : '',
    members: '',
    ...boxAround([...corners, ...corners.map((corner) => moved(corner, OUTWARDS[side], -thickness))]),
    form: 'block',
    label,
    caption: shapeOf(cube.product, side),
    block: '',
    health: { indexed: 0, unreadable: 0, nonFinite: 0 },
    inside: 0,
    face: ready ? faceOf(cube, side) : undefined,
  };
}

/** The plane that a hit is on. */
export function planeOf(cubes: readonly Cube[], hit: Hit | undefined): { cube: Cube; side: Side } | undefined {
  const [number, word] = hit?.solid?.id.split('/') ?? [];
  const cube = cubes[Number(number)];
  const side = SIDES.find((each) => each === word);
  return cube && side && { cube, side };
}

export function planesOf(cubes: readonly Cube[], selected: string): Solid[] {
  return cubes.flatMap((cube) => SIDES.map((side) => solidOf(cube, side, selected)));
}

export function describePlane(cubes: readonly Cube[], hit: Hit, names: readonly string[]): string[] {
  const plane = planeOf(cubes, hit);
  if (!plane) {
    return [];
  }
  const { row, col } = placeAt(plane.cube, plane.side, hit.point);
  const [rows, cols] = extentsOf(plane.cube.product, plane.side);
  const chosen = { left: 'row', right: 'column', result: 'value' }[plane.side];
  return [`${lineName(rows, row, names)} × ${lineName(cols, col, names)}`, `Click to take this ${chosen} apart.`];
}

export function sceneOf(key: string, arranged: Arrangement, selected: string, names: readonly string[]): Scene {
  const { cubes, links, signs } = arranged;
  const solids = planesOf(cubes, selected);
  const box = boxAround([...solids.flatMap(cornersOf), ...signs.map(({ at }) => at)]);
  const { x, y } = sizeOf(box);
  const room = (cubes.length === 1 ? ROOM.alone : ROOM.many) * Math.max(x, y);
  return {
    ...fixedScene(key, { solids, links, signs }),
    seenFrom: SEEN_FROM,
    bounds: { min: moved(box.min, { x: 0.5, y: 0.5, z: 0 }, -room), max: moved(box.max, { x: 1, y: 0, z: 0 }, room) },
    namedByLayer: true,
    describe: (hit) => describePlane(cubes, hit, names),
  };
}
