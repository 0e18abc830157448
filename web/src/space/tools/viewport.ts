import type { Pixel } from '../geometry';
import type { Frame, Hit } from '../scene';

/** What the tools need of the stage. Places are in CSS pixels from the element's corner. */
export interface Viewport {
  /** The element that takes the pointer. */
  element: HTMLElement;
  /** The last picture that was drawn. */
  frame(): Frame | undefined;
  pick(x: number, y: number): Hit | undefined;
  /** Does what a click there would. */
  click(pixel: Pixel, event: MouseEvent): void;
  redraw(): void;
}
