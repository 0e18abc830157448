// Where the selection is in a scene.
import type { Face, Point, Solid } from '../api/types';
import type { Region, Selection } from '../context';
import type { Lens } from './camera/lens';
import { TOP } from './detail/tree';
import { cellsOn, centerOf, common, covers, grown, longerSide, overlap } from './geometry';
import type { Box, Scene } from './scene';

/** A selected cell is framed with so many more on each side. */
const CELL_CONTEXT = 5;

/** The selected cell or cells as a rectangle. */
export function regionOf(selection: Selection): Region | undefined {
  if (selection.kind === 'cell') {
    return { ...selection.cell, rows: 1, cols: 1 };
  }
  return selection.kind === 'region' ? selection.region : undefined;
}

/** The selected cells, if the first of them is drawn on a face. */
function regionOn(face: Face, selection: Selection): Region | undefined {
  const region = regionOf(selection);
  if (!region || selection.kind === 'nothing') {
    return undefined;
  }
  const { row, col, rows, cols } = face.window ?? { ...face, row: 0, col: 0 };
  const [rowsLeft, colsLeft] = [row + rows - region.row, col + cols - region.col];
  const isDrawn = region.row >= row && region.col >= col && rowsLeft > 0 && colsLeft > 0;
  if (!isDrawn || face.address !== selection.address || face.matrix !== region.matrix) {
    return undefined;
  }
  return { ...region, rows: Math.min(region.rows, rowsLeft), cols: Math.min(region.cols, colsLeft) };
}

/** The corners of the selected cells, if a solid has them on its face. One cell comes with its neighbours. */
export function selectedCells(selection: Selection, { face }: Solid): Point[] | undefined {
  const region = face && regionOn(face, selection);
  if (!region || selection.kind !== 'cell') {
    return region && cellsOn(face, region);
  }
  const [down, across] = [Math.min(CELL_CONTEXT, face.rows - 1), Math.min(CELL_CONTEXT, face.cols - 1)];
  return cellsOn(face, { row: region.row - down, col: region.col - across, rows: 2 * down + 1, cols: 2 * across + 1 });
}

/** The way down to the solid that shows the selection best. For cells it is the strip or the matrix that has them. */
export async function pathTo(selection: Selection, scene: Scene, signal: AbortSignal): Promise<Solid[]> {
  const path = selection.kind === 'nothing' ? [] : await scene.locate(selection.address, signal);
  const last = path.at(-1);
  if (!last || selection.kind === 'node' || selectedCells(selection, last)) {
    return path;
  }
  const holders = last.inside > 0 ? path : path.slice(0, -1);
  const [contents] = await scene.open([holders.at(-1)?.id ?? TOP], signal);
  const exact = contents?.solids.find((solid) => selectedCells(selection, solid));
  return exact ? [...holders, exact] : path;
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

export function reachesIntoSight(box: Box, lens: Lens): boolean {
  const rect = lens.rectOf(box);
  return rect !== undefined && overlap(rect, lens.rect);
}
