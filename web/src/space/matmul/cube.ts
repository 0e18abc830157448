// One product in space: A on the left side, B on top and C in front. A's rows and B's columns run on into those of C.
import type { Cell, Extent, Face, Point, Product } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { difference, dot, moved } from '../geometry';

export const SIDES = ['left', 'right', 'result'] as const;
export type Side = (typeof SIDES)[number];

/** The planes stand apart by this share of their cube's middling edge, so that they read as three and not as a block. */
const GAP = 0.05;
export const OUTWARDS = { left: { x: -1, y: 0, z: 0 }, right: { x: 0, y: 1, z: 0 }, result: { x: 0, y: 0, z: 1 } };

export interface Cube {
  product: Product;
  /** Its place in the list of products. */
  number: number;
  /** Where the three planes would meet: at the top left of the front. */
  corner: Point;
  /** Along the columns, the rows and the contraction. */
  size: Point;
}

/** A cell of a plane as the product takes it. */
interface Place {
  row: number;
  col: number;
}

/** A value of a product's result. */
export interface Pick extends Place {
  product: number;
}

export function extentsOf({ rows, depth, cols }: Product, side: Side): [rows: Extent, cols: Extent] {
  return [side === 'right' ? depth : rows, side === 'left' ? depth : cols];
}

/** A plane as the product takes it. Each reads the right way round from outside the cube. */
export function sheetOf({ product, corner, size }: Cube, side: Side): Face {
  const [rows, cols] = extentsOf(product, side);
  const alongRows = { x: 0, y: -size.y, z: 0 };
  const alongCols = { x: size.x, y: 0, z: 0 };
  const alongDepth = { x: 0, y: 0, z: size.z };
  const [, middling = 0] = [size.x, size.y, size.z].sort((a, b) => a - b);
  const start = side === 'result' ? corner : moved(corner, alongDepth, -1);
  return {
    address: product[side].reference,
    matrix: product[side].matrix ?? 0,
    rows: rows.length,
    cols: cols.length,
    origin: moved(start, OUTWARDS[side], GAP * middling),
    down: side === 'right' ? alongDepth : alongRows,
    across: side === 'left' ? alongDepth : alongCols,
  };
}

/** The same plane in the coordinates of its tensor. */
export function faceOf(cube: Cube, side: Side): Face {
  const sheet = sheetOf(cube, side);
  const { rows, cols, down, across } = sheet;
  return cube.product[side].turned ? { ...sheet, rows: cols, cols: rows, down: across, across: down } : sheet;
}

/** Turns a place into its tensor's coordinates, or back. */
export function turned(product: Product, side: Side, { row, col }: Place): Cell {
  const { matrix = 0 } = product[side];
  return product[side].turned ? { matrix, row: col, col: row } : { matrix, row, col };
}

/** The cell of a plane that is nearest to a point. */
export function placeAt(cube: Cube, side: Side, point: Point): Place {
  const { origin, down, across, rows, cols } = sheetOf(cube, side);
  const along = (edge: Point, count: number) =>
    clamp(Math.floor((count * dot(difference(point, origin), edge)) / dot(edge, edge)), 0, count - 1);
  return { row: along(down, rows), col: along(across, cols) };
}

/** A place on A chooses the row, one on B the column, and one on C both. */
export function pickedAt(before: Pick, product: number, side: Side, { row, col }: Place): Pick {
  return { product, row: side === 'right' ? before.row : row, col: side === 'left' ? before.col : col };
}

/** The nearest pick that the products have. Without any, it is one whose row and column both show well. */
export function settled(products: readonly Product[], wanted: Pick | undefined): Pick {
  const product = clamp(wanted?.product ?? 0, 0, Math.max(products.length - 1, 0));
  const within = (place: number | undefined, length = 1) => clamp(place ?? Math.floor(length / 3), 0, length - 1);
  const { rows, cols } = products[product] ?? {};
  return { product, row: within(wanted?.row, rows?.length), col: within(wanted?.col, cols?.length) };
}

/** Reads a pick as the URL holds it. */
export function parsePick(text: string | undefined): Pick | undefined {
  const [product = -1, row = -1, col = -1] = (text ?? '').split(',').map(Number);
  const isPlace = (place: number) => Number.isSafeInteger(place) && place >= 0;
  return [product, row, col].every(isPlace) ? { product, row, col } : undefined;
}
