// Where the selection is in a scene.
import type { Face, Point, Solid } from '../api/types';
import type { Region, Selection } from '../context';
import type { Lens } from './camera/lens';
import { cellsOn, centerOf, common, covers, grown, longerSide, overlap } from './geometry';
import type { Box } from './scene';

/** A selected cell is framed with so many more on each side. */
const CELL_CONTEXT = 5;

function regionOf(selection: Selection, face: Face): Region | undefined {
  if (selection.kind === 'region') {
    return selection.region;
  }
  if (selection.kind !== 'cell') {
    return undefined;
  }
  const { matrix, row, col } = selection.cell;
  const [rows, cols] = [face.rows, face.cols].map((length) => Math.min(CELL_CONTEXT, length - 1)) as [number, number];
  return { matrix, row: row - rows, col: col - cols, rows: 2 * rows + 1, cols: 2 * cols + 1 };
}

/** The corners of the selected cells, if one of the solids has them on its face. */
export function selectedCells(selection: Selection, solids: readonly Solid[]): Point[] | undefined {
  for (const { face } of solids) {
    const region = face && regionOf(selection, face);
    if (region && selection.kind !== 'nothing' && face.address === selection.address && face.matrix === region.matrix) {
      return cellsOn(face, region);
    }
  }
  return undefined;
}

/** Whether the user can see a box: its middle, or a good stretch of one that outgrows the picture. */
export function isInSight(box: Box, lens: Lens): boolean {
  const view = grown(lens.rect, -8);
  const rect = lens.rectOf(box);
  const middle = lens.project(centerOf(box));
  if (!rect || !overlap(rect, view)) {
    return false;
  }
  return (middle && covers(view, middle)) || longerSide(common(rect, view)) > longerSide(view) / 4;
}
