import { PatchSide } from '../../../api/types';
import { area, type Box, type Place } from '../geometry/box';

/** A block is 2^rowLevel × 2^colLevel values. */
export interface Levels {
  rowLevel: number;
  colLevel: number;
}

export const CELL_LEVELS: Levels = { rowLevel: 0, colLevel: 0 };

export interface PatchKey extends Levels {
  y: number;
  x: number;
}

/** A piece of a matrix's picture. PatchSide describes its data. */
export interface Patch extends PatchKey {
  /** Rows and cols count blocks. */
  rows: number;
  cols: number;
  scale: number;
  data: Float32Array;
  /** The count of each block's masked cells, for attention that has a mask. */
  masked?: Float32Array;
  cells: Box;
}

/** The figures of a block, in the order of a patch's data. */
export const Channel = { rms: 0, mean: 1, extreme: 2, nonFinite: 3 } as const;
export type Channel = (typeof Channel)[keyof typeof Channel];
const CHANNELS = 4;
const HEADER_BYTES = 16;

export interface Block {
  cells: Box;
  rms: number;
  mean: number;
  extreme: number;
  nonFinite: number;
  masked?: number;
}

export interface Size {
  rows: number;
  cols: number;
}

export function sameLevels(a: Levels, b: Levels): boolean {
  return a.rowLevel === b.rowLevel && a.colLevel === b.colLevel;
}

export function patchId({ rowLevel, colLevel, y, x }: PatchKey): string {
  return `${rowLevel}/${colLevel}/${y}/${x}`;
}

/** The values in a full block. Powers, not shifts: levels go beyond 32. */
export function blockSize(levels: Levels): Size {
  return { rows: 2 ** levels.rowLevel, cols: 2 ** levels.colLevel };
}

export function patchSize(levels: Levels): Size {
  const { rows, cols } = blockSize(levels);
  return { rows: rows * PatchSide, cols: cols * PatchSide };
}

export function patchCells(key: PatchKey, matrix: Size): Box {
  const { rows, cols } = patchSize(key);
  return {
    top: key.y * rows,
    left: key.x * cols,
    bottom: Math.min((key.y + 1) * rows, matrix.rows),
    right: Math.min((key.x + 1) * cols, matrix.cols),
  };
}

export function keyAt(levels: Levels, place: Place): PatchKey {
  const { rows, cols } = patchSize(levels);
  const { rowLevel, colLevel } = levels;
  return { rowLevel, colLevel, y: Math.floor(place.row / rows), x: Math.floor(place.col / cols) };
}

export function decodePatch(key: PatchKey, matrix: Size, bytes: ArrayBuffer): Patch {
  const header = new DataView(bytes, 0, HEADER_BYTES);
  const rows = header.getUint32(0, true);
  const cols = header.getUint32(4, true);
  const data = new Float32Array(bytes, HEADER_BYTES, rows * cols * CHANNELS);
  const patch = { ...key, rows, cols, scale: header.getFloat64(8, true), data, cells: patchCells(key, matrix) };
  const end = HEADER_BYTES + data.byteLength;
  return bytes.byteLength > end ? { ...patch, masked: new Float32Array(bytes, end, rows * cols) } : patch;
}

/** How much of a block's colour gives way to hatching. One that is masked in part keeps most of its own. */
export function veilOf(patch: Patch, block: number, cells: number): number {
  const share = (patch.masked?.[block] ?? 0) / cells;
  if (figureOf(patch, block, Channel.nonFinite) > 0) {
    return 0;
  }
  return share < 1 ? share / 2 : 1;
}

/** One figure of a block. Blocks are numbered row after row. */
export function figureOf(patch: Patch, block: number, channel: Channel): number {
  const stored = patch.data[block * CHANNELS + channel] ?? 0;
  return channel === Channel.nonFinite ? stored : stored * patch.scale;
}

/** The number of the block that holds a place. */
export function blockNumber(patch: Patch, place: Place): number {
  const { rows, cols } = blockSize(patch);
  const y = Math.floor((place.row - patch.cells.top) / rows);
  const x = Math.floor((place.col - patch.cells.left) / cols);
  return y * patch.cols + x;
}

export function blockOf(patch: Patch, block: number): Block {
  const { rows, cols } = blockSize(patch);
  const top = patch.cells.top + Math.floor(block / patch.cols) * rows;
  const left = patch.cells.left + (block % patch.cols) * cols;
  const bottom = Math.min(top + rows, patch.cells.bottom);
  const right = Math.min(left + cols, patch.cells.right);
  return {
    cells: { top, left, bottom, right },
    rms: figureOf(patch, block, Channel.rms),
    mean: figureOf(patch, block, Channel.mean),
    extreme: figureOf(patch, block, Channel.extreme),
    nonFinite: figureOf(patch, block, Channel.nonFinite),
    ...(patch.masked && { masked: patch.masked[block] }),
  };
}

/** Of the finite values that the patches hold. */
export function sumOfSquares(patches: readonly Patch[]): number {
  let sum = 0;
  for (const patch of patches) {
    for (let block = 0; block < patch.rows * patch.cols; block++) {
      const { cells, rms, nonFinite } = blockOf(patch, block);
      sum += rms * rms * (area(cells) - nonFinite);
    }
  }
  return sum;
}
