// Lines and symbols on faces. They keep their width on the screen, and whatever is in front hides them.
import { rgbOf } from '../../views/heatmap/color/colors';
import type { Box, Place } from '../../views/heatmap/geometry/box';
import { cornersOf, type Plane } from './placement';

/** Red, green, blue and opacity, each from 0 to 1. */
export type Ink = readonly [number, number, number, number];

export function inkOf(color: number, opacity = 1): Ink {
  const [red, green, blue] = rgbOf(color);
  return [red / 255, green / 255, blue / 255, opacity];
}

/** In the order of the shader's constants. */
const SHAPES = ['line', 'ring', 'diamond'] as const;
type Shape = (typeof SHAPES)[number];

export class Pen {
  constructor(
    /** It lies a little in front of the face, or a slanted face would cut the strokes in half. */
    private readonly plane: Plane,
    private readonly add: (start: number[], end: number[], ink: Ink) => void,
  ) {}

  line(from: Place, to: Place, ink: Ink, width: number): void {
    const [start, end] = this.plane.cut([from, to]);
    if (start && end) {
      this.add(this.vector(start, width / 2), this.vector(end, SHAPES.indexOf('line')), ink);
    }
  }

  outline(box: Box, ink: Ink, width: number): void {
    const corners = cornersOf(box);
    for (const [k, from] of corners.entries()) {
      this.line(from, corners[(k + 1) % corners.length] ?? from, ink, width);
    }
  }

  symbol(shape: Shape, at: Place, ink: Ink, radius: number): void {
    if (this.plane.cut([at]).length > 0) {
      this.add(this.vector(at, radius), this.vector(at, SHAPES.indexOf(shape)), ink);
    }
  }

  private vector(place: Place, last: number): number[] {
    const [x, y, z, w] = this.plane.at(place);
    return [x / w, y / w, z / w, last];
  }
}
