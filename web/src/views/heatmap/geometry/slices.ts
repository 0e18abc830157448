import type { Layout } from '../../../api/types';

/** Where one matrix of a stack lies along a leading axis. A step along it is stride matrices. */
export interface Slice {
  axis: number;
  length: number;
  stride: number;
  index: number;
}

export function slicesOf(shape: readonly number[], layout: Layout, matrix: number): Slice[] {
  let stride = layout.matrices;
  return shape.slice(0, layout.rowAxis).map((length, axis) => {
    stride /= length;
    return { axis, length, stride, index: Math.floor(matrix / stride) % length };
  });
}
