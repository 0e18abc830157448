// Where a mark lies in the picture.
import type { Face, Point, Region, Solid } from '../../api/types';
import { activeView } from '../../views/active';
import type { Frame } from '../scene';
import { formatMark, type Mark } from './mark';
import { centreOf, type Pixel } from './outline';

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

function pointOn({ origin, down, across, rows, cols }: Face, region: Region): Point {
  const downward = (region.row + region.rows / 2) / rows;
  const rightward = (region.col + region.cols / 2) / cols;
  const along = (axis: keyof Point) => origin[axis] + down[axis] * downward + across[axis] * rightward;
  return { x: along('x'), y: along('y'), z: along('z') };
}

/** The solid of a node, or else that of the innermost closed one above it. */
function solidOf(address: string, { closed, opened }: Frame): Solid | undefined {
  const isIt = (solid: Solid) => solid.address === address;
  const holdsIt = (solid: Solid) => solid.address !== '' && address.startsWith(`${solid.address}/`);
  return closed.find(isIt) ?? opened.find(isIt) ?? closed.findLast(holdsIt);
}

function pointOf(mark: Mark, frame: Frame): Point | undefined {
  const { address, region } = mark;
  const face = region && frame.faces.find((each) => each.address === address && each.matrix === region.matrix);
  if (region && face) {
    return pointOn(face, region);
  }
  const solid = solidOf(address, frame);
  const middle = solid && centreOf(solid);
  const click = clicked.get(keyOf(mark));
  return region ? (click ?? middle) : (middle ?? click);
}

export function anchorOf(mark: Mark, frame: Frame): Pixel | undefined {
  const point = pointOf(mark, frame);
  return point && frame.project(point);
}
