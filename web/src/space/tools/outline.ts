// The shapes that a drag draws on the screen.
import { type Pixel, sidesOf } from '../geometry';

export function rectangleOf(from: Pixel, to: Pixel): Pixel[] {
  return [from, { x: to.x, y: from.y }, to, { x: from.x, y: to.y }];
}

/** By the winding number, so that a lasso that goes round twice still holds what it circles. */
export function encloses(outline: readonly Pixel[], { x, y }: Pixel): boolean {
  let winding = 0;
  for (const [from, to] of sidesOf(outline)) {
    const side = (to.x - from.x) * (y - from.y) - (to.y - from.y) * (x - from.x);
    if (from.y <= y && y < to.y && side > 0) {
      winding++;
    } else if (to.y <= y && y < from.y && side < 0) {
      winding--;
    }
  }
  return winding !== 0;
}
