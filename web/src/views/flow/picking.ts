// What a click on the wall selects.
import type { Extent, Flow, Plane } from '../../api/types';
import { isToggling } from '../../commands/keys';
import { inspection } from '../../context';
import { expressionOf } from '../../context/spot';
import { selectToken, token } from '../../runtime/state';
import { showView } from '../../shell/activeView';
import { type Pick, parsePick, pickedAt, placeAt, settled, turned } from '../../space/matmul/cube';
import { planeOf } from '../../space/matmul/scene';
import type { Hit } from '../../space/scene';
import { lineOf } from './layer';
import type { Wall } from './layout';
import { postOf, rowOn } from './scene';
import { pickParam } from './settings';

/** The value that is taken apart. Its row follows the selected token. */
export function currentPick({ products }: Flow): Pick | undefined {
  const wanted = parsePick(pickParam.value);
  const product = wanted && products[wanted.product];
  return product && settled(products, { ...wanted, row: lineOf(product.rows, token.value) ?? wanted.row });
}

function selectLine(extent: Extent | undefined, line: number | undefined): void {
  if (extent?.named && line !== undefined) {
    selectToken((extent.first ?? 0) + line);
  }
}

export function takeApart({ products }: Flow, { product, row, col }: Pick): void {
  pickParam.set(`${product},${row},${col}`);
  selectLine(products[product]?.rows, row);
}

/** A capture would open in its heatmap, unless this view is asked for by name. */
export function selectInFlow(address: string): void {
  showView('flow');
  void inspection.select(address);
}

function isNode({ reference }: Plane): boolean {
  return reference !== '' && expressionOf(reference) === undefined;
}

/** It returns false to leave a click to the stage. */
export function takeClick(flow: Flow, wall: Wall, hit: Hit | undefined, event: MouseEvent): boolean {
  if (!hit || isToggling(event)) {
    return false;
  }
  showView('flow');
  const post = postOf(wall, hit.solid);
  if (post) {
    const { address, plane, rows } = post.station;
    selectLine(rows, rowOn(post, hit));
    void inspection.selectWithin(address, { cell: isNode(plane) ? hit.cell : undefined });
    return true;
  }
  const { cube, side } = planeOf(wall.cubes, hit) ?? {};
  if (!cube || !side) {
    return false;
  }
  const place = placeAt(cube, side, hit.point);
  const before = currentPick(flow) ?? settled(flow.products, { product: cube.number, row: 0, col: 0 });
  const row = lineOf(cube.product.rows, token.peek()) ?? before.row;
  takeApart(flow, settled(flow.products, pickedAt({ ...before, row }, cube.number, side, place)));
  const plane = cube.product[side];
  if (isNode(plane)) {
    void inspection.selectWithin(plane.reference, { cell: turned(cube.product, side, place) });
  } else if (plane.source) {
    void inspection.select(plane.source);
  }
  return true;
}
