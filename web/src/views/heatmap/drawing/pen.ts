import type { Palette } from '../color/colors';
import type { Box, Point } from '../geometry/box';

/** The theme's colours and fonts, for what is drawn on a canvas. */
export interface Look {
  palette: Palette;
  text: string;
  faint: string;
  accent: string;
  negative: string;
  positive: string;
  down: string;
  up: string;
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

/** Gives a canvas exactly one pixel for each of the screen's. */
export function fitCanvas(canvas: HTMLCanvasElement, width: number, height: number, pixelRatio: number): void {
  const pixelWidth = Math.round(width * pixelRatio);
  const pixelHeight = Math.round(height * pixelRatio);
  if (canvas.width !== pixelWidth || canvas.height !== pixelHeight) {
    canvas.width = pixelWidth;
    canvas.height = pixelHeight;
  }
  canvas.style.width = `${pixelWidth / pixelRatio}px`;
  canvas.style.height = `${pixelHeight / pixelRatio}px`;
}

/** Cuts a text to a width in the present font, and marks the cut. */
export function shorten({ context }: Pen, text: string, width: number): string {
  if (context.measureText(text).width <= width) {
    return text;
  }
  // No character is narrower than a pixel, unless it has no width at all.
  const characters = [...text].slice(0, width);
  while (characters.length > 0 && context.measureText(`${characters.join('')}…`).width > width) {
    characters.pop();
  }
  return `${characters.join('')}…`;
}

export const CHIP_HEIGHT = 16;
const CHIP_PADDING = 5;

export function chipWidth({ context, look }: Pen, text: string): number {
  context.font = `11px ${look.sans}`;
  return context.measureText(text).width + 2 * CHIP_PADDING;
}

/** Writes on a dark ground, which reads on any colour of the ramps. */
export function drawChip(pen: Pen, text: string, corner: Point): void {
  const { context } = pen;
  context.beginPath();
  context.roundRect(corner.x, corner.y, chipWidth(pen, text), CHIP_HEIGHT, 3);
  context.fillStyle = 'rgb(0 0 0 / 70%)';
  context.fill();
  context.fillStyle = '#fff';
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  context.fillText(text, corner.x + CHIP_PADDING, corner.y + CHIP_HEIGHT / 2 + 0.5);
}

/** Clears a canvas at a size. The pen draws in CSS pixels, from the corner of the plot within its gutters. */
export function freshPen(
  canvas: HTMLCanvasElement,
  { width, height }: { width: number; height: number },
  gutters: Box,
  { pixelRatio, look }: Omit<Pen, 'context'>,
): Pen | undefined {
  fitCanvas(canvas, width, height, pixelRatio);
  const context = canvas.getContext('2d');
  if (!context) {
    return undefined;
  }
  context.reset();
  context.translate(Math.round(gutters.left * pixelRatio), Math.round(gutters.top * pixelRatio));
  context.scale(pixelRatio, pixelRatio);
  return { context, pixelRatio, look };
}
