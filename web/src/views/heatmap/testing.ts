// What the heatmap's tests share: random stages and cameras, and patches of a matrix that is given as a function.

import type { Chance } from '../../testing/chance';
import { blockSize, decodePatch, type Patch, type PatchKey, patchCells, type Size } from './data/patch';
import { area, type Box, type Place, type Point } from './geometry/box';
import { type Camera, FITTED, type Stage, zoom } from './geometry/camera';

/** Anything from a single value to a million rows and columns. */
export function anyStage(chance: Chance): Stage {
  const cells = () => Math.floor(chance.magnitude(1, 2 ** 20));
  return { rows: cells(), cols: cells(), width: 100 + chance.below(2000), height: 100 + chance.below(1200) };
}

export function anyPoint(chance: Chance, stage: Stage): Point {
  return { x: chance.between(0, stage.width), y: chance.between(0, stage.height) };
}

export function anyCell(chance: Chance, matrix: Size): Place {
  return { row: chance.below(matrix.rows), col: chance.below(matrix.cols) };
}

export function anyCamera(chance: Chance, stage: Stage): Camera {
  return zoom(FITTED, stage, chance.magnitude(1, 2 ** 18), anyPoint(chance, stage));
}

export interface Matrix extends Size {
  at(row: number, col: number): number;
}

function figuresOf(matrix: Matrix, cells: Box): number[] {
  let sum = 0;
  let squares = 0;
  let extreme = 0;
  let nonFinite = 0;
  for (let row = cells.top; row < cells.bottom; row++) {
    for (let col = cells.left; col < cells.right; col++) {
      const value = matrix.at(row, col);
      if (Number.isFinite(value)) {
        sum += value;
        squares += value * value;
        extreme = Math.abs(value) > Math.abs(extreme) ? value : extreme;
      } else {
        nonFinite++;
      }
    }
  }
  const finite = Math.max(area(cells) - nonFinite, 1);
  return [Math.sqrt(squares / finite), sum / finite, extreme, nonFinite];
}

/** Encodes a patch as PatchSide describes it, and decodes it again. */
export function patchOf(matrix: Matrix, key: PatchKey, scale = 1): Patch {
  const cells = patchCells(key, matrix);
  const block = blockSize(key);
  const scaled = { ...matrix, at: (row: number, col: number) => matrix.at(row, col) / scale };
  const figures: number[] = [];
  for (let top = cells.top; top < cells.bottom; top += block.rows) {
    for (let left = cells.left; left < cells.right; left += block.cols) {
      const bottom = Math.min(top + block.rows, cells.bottom);
      const right = Math.min(left + block.cols, cells.right);
      figures.push(...figuresOf(scaled, { top, left, bottom, right }));
    }
  }
  const bytes = new ArrayBuffer(16 + 4 * figures.length);
  const header = new DataView(bytes);
  header.setUint32(0, Math.ceil((cells.bottom - cells.top) / block.rows), true);
  header.setUint32(4, Math.ceil((cells.right - cells.left) / block.cols), true);
  header.setFloat64(8, scale, true);
  new Float32Array(bytes, 16).set(figures);
  return decodePatch(key, matrix, bytes);
}

/** A patch with a place and no blocks, for tests of where things lie. */
export function blankPatch(matrix: Size, key: PatchKey): Patch {
  return { ...key, rows: 0, cols: 0, scale: 1, data: new Float32Array(), cells: patchCells(key, matrix) };
}

/** Normal noise, as weights are at first. */
export function noise(chance: Chance, size: Size): Matrix {
  const values = Float32Array.from({ length: size.rows * size.cols }, () => chance.normal());
  return { rows: size.rows, cols: size.cols, at: (row, col) => values[row * size.cols + col] ?? 0 };
}

export function withValue(matrix: Matrix, cell: Place, value: number): Matrix {
  return { ...matrix, at: (row, col) => (row === cell.row && col === cell.col ? value : matrix.at(row, col)) };
}
