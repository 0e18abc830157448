import type { Palette } from './colors';

/** The theme's colours and fonts, for what is drawn on a canvas. */
export interface Look {
  palette: Palette;
  text: string;
  faint: string;
  accent: string;
  negative: string;
  positive: string;
  sans: string;
  mono: string;
}

/** A 2D canvas whose origin is the plot's corner and whose unit is the CSS pixel. */
export interface Pen {
  context: CanvasRenderingContext2D;
  pixelRatio: number;
  look: Look;
}

/** The nearest edge between the screen's pixels, where a line is crisp. */
export function snap(pen: Pen, position: number): number {
  return Math.round(position * pen.pixelRatio) / pen.pixelRatio;
}

/** Fills a rectangle on whole pixels of the screen. */
export function fillCrisp(pen: Pen, x: number, y: number, width: number, height: number): void {
  const whole = (length: number) => Math.max(snap(pen, length), 1 / pen.pixelRatio);
  pen.context.fillRect(snap(pen, x), snap(pen, y), whole(width), whole(height));
}
