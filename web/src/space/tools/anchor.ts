// Where a mark lies in the picture.
import type { Face, Point, Region, Solid } from '../../api/types';
import { activeView } from '../../shell/activeView';
import { boxAround, cellsOn, centerOf, type Pixel } from '../geometry';
import type { Frame } from '../scene';
import { formatMark, type Mark } from './mark';

/** Where marks were clicked, by view, for those on something that is no solid, such as a relief. */
const clicked = new Map<string, Point>();
const mostClicks = 64;

function keyOf(mark: Mark): string {
  return `${activeView.value?.id} ${formatMark(mark)}`;
}

export function rememberClick(mark: Mark, point: Point): void {
  clicked.delete(keyOf(mark));
  clicked.set(keyOf(mark), point);
  for (const key of [...clicked.keys()].slice(0, -mostClicks)) {
    clicked.delete(key);
  }
}

/** A tall matrix is folded into strips, each of which is a face with a window on it. */
function shows({ matrix, window }: Face, region: Region): boolean {
  const down = region.row - (window?.row ?? 0);
  const across = region.col - (window?.col ?? 0);
  const isInWindow = !window || (down >= 0 && down < window.rows && across >= 0 && across < window.cols);
  return matrix === region.matrix && isInWindow;
}

/** The solid of a node, or else that of the innermost closed one above it. */
function solidOf(address: string, { closed, opened }: Frame): Solid | undefined {
  const isIt = (solid: Solid) => (solid.address || solid.face?.address) === address;
  const holdsIt = (solid: Solid) => solid.address !== '' && address.startsWith(`${solid.address}/`);
  return closed.find(isIt) ?? opened.find(isIt) ?? closed.findLast(holdsIt);
}

function pointOf(mark: Mark, frame: Frame): Point | undefined {
  const { address, region } = mark;
  const face = region && frame.faces.find((each) => each.address === address && shows(each, region));
  if (region && face) {
    return centerOf(boxAround(cellsOn(face, region)));
  }
  const drawn = region && frame.faces.length === 0 && frame.boxOf({ kind: 'region', address, region });
  if (drawn) {
    return { ...centerOf(drawn), y: drawn.max.y };
  }
  const solid = solidOf(address, frame);
  const middle = solid && centerOf(solid);
  const click = clicked.get(keyOf(mark));
  return region ? (click ?? middle) : (middle ?? click);
}

export function anchorOf(mark: Mark, frame: Frame): Pixel | undefined {
  const point = pointOf(mark, frame);
  return point && frame.project(point);
}
