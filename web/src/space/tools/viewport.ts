import type { Frame, Hit } from '../scene';

/** What the tools need of the stage. Places are in CSS pixels from the element's corner. */
export interface Viewport {
  /** The element that takes the pointer. */
  element: HTMLElement;
  /** The last picture that was drawn. */
  frame(): Frame | undefined;
  pick(x: number, y: number): Hit | undefined;
  redraw(): void;
}
