import { Matrix4, PerspectiveCamera } from 'three';
import type { Face, Point } from '../../api/types';
import type { Screen } from './placement';

/** A matrix on the plane z = 0 whose cells are unit squares, with its first cell at the origin. */
export function wall(rows: number, cols: number): Face {
  const edges = { down: { x: 0, y: -rows, z: 0 }, across: { x: cols, y: 0, z: 0 } };
  return { address: 'w', matrix: 0, rows, cols, origin: { x: 0, y: 0, z: 0 }, ...edges };
}

/** A square screen of 1,000 pixels with a field of 90°, so a unit covers 500 pixels at a distance of 1. */
export function screenAt(eye: Point, target: Point): Screen {
  const camera = new PerspectiveCamera(90, 1, 0.01, 1e8);
  camera.position.copy(eye);
  camera.lookAt(target.x, target.y, target.z);
  camera.updateMatrixWorld();
  const { elements } = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  return { projection: elements, width: 1000, height: 1000 };
}

export function facing(row: number, col: number, distance: number): Screen {
  return screenAt({ x: col, y: -row, z: distance }, { x: col, y: -row, z: 0 });
}

export function present<T>(value: T | undefined): T {
  if (value === undefined) {
    throw new Error('It is absent');
  }
  return value;
}
