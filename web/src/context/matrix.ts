import type { Detail } from '../api/types';
import { inspection } from '.';

/** The matrix of a stack that the selection lies in, or else the first. */
export function selectedMatrix(usual = 0): number {
  const selection = inspection.selection.value;
  if (selection.kind === 'region') {
    return selection.region.matrix;
  }
  return selection.kind === 'cell' ? selection.cell.matrix : usual;
}

export function isMatrix({ tensor }: Detail): boolean {
  return tensor !== undefined && tensor.layout.matrices > 0 && tensor.layout.rows > 1 && tensor.layout.cols > 1;
}
