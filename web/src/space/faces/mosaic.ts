import type { Patch } from '../../views/heatmap/data/patch';
import { area, type Box, intersect } from '../../views/heatmap/geometry/box';
import type { Layer as Piece } from '../../views/heatmap/geometry/levels';

/** What is left of a box round a hole that lies within it. */
function around(box: Box, hole: Box): Box[] {
  const parts = [
    { ...box, bottom: hole.top },
    { ...box, top: hole.bottom },
    { ...hole, left: box.left, right: hole.left },
    { ...hole, left: hole.right, right: box.right },
  ];
  return parts.filter((part) => area(part) > 0);
}

/** Covers a box with the best patches. No two pieces overlap, since in one plane they would fight for the depth. */
export function piecesOf(box: Box, bestFirst: readonly Patch[]): Piece[] {
  const pieces: Piece[] = [];
  let bare = [box];
  for (const patch of bestFirst) {
    bare = bare.flatMap((part) => {
      const cells = intersect(part, patch.cells);
      if (area(cells) === 0) {
        return [part];
      }
      pieces.push({ patch, cells });
      return around(part, cells);
    });
  }
  return pieces;
}
