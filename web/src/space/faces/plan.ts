// Which patches the faces in view want, within budgets that do not grow with the model.

import { clamp } from '../../ui/clamp';
import {
  blockSize,
  type Levels,
  type PatchKey,
  patchCells,
  patchId,
  patchSize,
  type Size,
} from '../../views/heatmap/data/patch';
import { area, type Box, contains, intersect } from '../../views/heatmap/geometry/box';
import type { Track, Viewport } from '../../views/heatmap/geometry/camera';
import { keysOver } from '../../views/heatmap/geometry/levels';
import type { Placement } from './placement';

/** The most blocks that one picture's patches hold. The atlas has room for twice as many. */
export const MOST_BLOCKS = 2 ** 21;
/** The most values that one picture has read, for patches finer than the index and again for indexing out of turn. */
export const MOST_VALUES = 2 ** 28;
/** A block takes at least this many pixels a side, so that none goes unseen on a face that is turned. */
const LEAST_BLOCK = 1.5;
/** A face that recedes has sharp patches up to so many from its focus, and round them ever coarser ones. */
const SHARP_REACH = 2;
const RING_LEVELS = 2;

/** The level at which one block holds a whole axis. */
function topLevel(cells: number): number {
  return Math.ceil(Math.log2(cells));
}

function levelOf({ scale, cells }: Track): number {
  return clamp(Math.ceil(Math.log2(LEAST_BLOCK / scale)), 0, topLevel(cells));
}

/** An axis that one block holds looks the same at any coarser level, and so need not keep the index from answering. */
function forIndex({ rowLevel, colLevel }: Levels, matrix: Size, indexLevel: number): Levels {
  const raised = (level: number, cells: number) => (level >= topLevel(cells) ? Math.max(level, indexLevel) : level);
  const levels = { rowLevel: raised(rowLevel, matrix.rows), colLevel: raised(colLevel, matrix.cols) };
  const isBlock = rowLevel + colLevel > 0;
  return isBlock && isInIndex(levels, indexLevel) ? levels : { rowLevel, colLevel };
}

function isInIndex({ rowLevel, colLevel }: Levels, indexLevel: number): boolean {
  return Math.min(rowLevel, colLevel) >= indexLevel;
}

export function levelsFor({ rows, cols }: Viewport, indexLevel: number): Levels {
  const levels = { rowLevel: levelOf(rows), colLevel: levelOf(cols) };
  return forIndex(levels, { rows: rows.cells, cols: cols.cells }, indexLevel);
}

export function blocksIn(key: PatchKey, matrix: Size): number {
  const { top, left, bottom, right } = patchCells(key, matrix);
  const block = blockSize(key);
  return Math.ceil((bottom - top) / block.rows) * Math.ceil((right - left) / block.cols);
}

/** The values that the engine reads for a patch. */
export function valuesFor(key: PatchKey, matrix: Size, indexLevel: number): number {
  return isInIndex(key, indexLevel) ? 0 : area(patchCells(key, matrix));
}

function ringAround({ focus, visible }: Placement, levels: Levels): Box {
  const { rows, cols } = patchSize(levels);
  return intersect(visible, {
    top: focus.row - SHARP_REACH * rows,
    left: focus.col - SHARP_REACH * cols,
    bottom: focus.row + SHARP_REACH * rows,
    right: focus.col + SHARP_REACH * cols,
  });
}

/** The patches that cover what is in view of a face, the sharpest and most central first. */
export function keysFor(placement: Placement, levels: Levels): PatchKey[] {
  const ring = ringAround(placement, levels);
  const keys = keysOver(ring, levels);
  if (contains(ring, placement.visible)) {
    return keys;
  }
  const coarser = { rowLevel: levels.rowLevel + RING_LEVELS, colLevel: levels.colLevel + RING_LEVELS };
  return [...keys, ...keysFor(placement, coarser)];
}

/** What is left to spend on one picture. Faces draw on it in the order of their size on the screen. */
export class Budget {
  private blocks = MOST_BLOCKS;
  private values = MOST_VALUES;
  /** Several faces may show parts of one matrix, whose patches are paid for once. */
  private readonly granted = new Set<string>();

  /** The patches of a face: sharp ones if they can be afforded, else the index's, else none. */
  grant(id: string, placement: Placement, levels: Levels, indexLevel: number): PatchKey[] {
    const fromIndex = {
      rowLevel: Math.max(levels.rowLevel, indexLevel),
      colLevel: Math.max(levels.colLevel, indexLevel),
    };
    for (const choice of [levels, fromIndex]) {
      const keys = keysFor(placement, choice);
      if (this.pay(id, keys, placement.face, indexLevel)) {
        return keys;
      }
    }
    return [];
  }

  private pay(id: string, keys: readonly PatchKey[], matrix: Size, indexLevel: number): boolean {
    const unpaid = keys.filter((key) => !this.granted.has(`${id}/${patchId(key)}`));
    const blocks = unpaid.reduce((sum, key) => sum + blocksIn(key, matrix), 0);
    const values = unpaid.reduce((sum, key) => sum + valuesFor(key, matrix, indexLevel), 0);
    if (blocks > this.blocks || values > this.values) {
      return false;
    }
    this.blocks -= blocks;
    this.values -= values;
    for (const key of unpaid) {
      this.granted.add(`${id}/${patchId(key)}`);
    }
    return true;
  }
}
