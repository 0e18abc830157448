// The strokes that routing is drawn with, in CSS pixels.
import { type Pixel, rectAt } from '../../space/geometry';
import { look } from '../../space/look';
import type { Frame } from '../../space/scene';

const TEXT_HEIGHT = 13;

interface Band {
  from: Pixel;
  to: Pixel;
  width: number;
  color: string;
  opacity: number;
}

/** It leaves and arrives level, as in a Sankey diagram. */
export function drawBand(pen: CanvasRenderingContext2D, { from, to, width, color, opacity }: Band): void {
  const middle = (from.x + to.x) / 2;
  Object.assign(pen, { globalAlpha: opacity, strokeStyle: color, lineWidth: Math.max(width, 0.75), lineCap: 'butt' });
  pen.setLineDash([]);
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.bezierCurveTo(middle, from.y, middle, to.y, to.x, to.y);
  pen.stroke();
}

export function drawRing(pen: CanvasRenderingContext2D, at: Pixel, radius: number): void {
  Object.assign(pen, { globalAlpha: 0.75, strokeStyle: look.value.text, lineWidth: 1 });
  pen.setLineDash([2, 3]);
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

export function drawCross(pen: CanvasRenderingContext2D, { x, y }: Pixel, reach: number): void {
  Object.assign(pen, { globalAlpha: 1, strokeStyle: look.value.error, lineWidth: Math.min(2, reach / 2) });
  pen.setLineDash([]);
  pen.beginPath();
  for (const side of [-reach, reach]) {
    pen.moveTo(x - reach, y - side);
    pen.lineTo(x + reach, y + side);
  }
  pen.stroke();
}

interface Lettering {
  color: string;
  align: 'left' | 'center' | 'right';
  isBold?: boolean;
}

/** Writes a text with a halo, unless another has its place. */
export function write(pen: CanvasRenderingContext2D, frame: Frame, text: string, at: Pixel, style: Lettering): void {
  pen.font = `${style.isBold ? 600 : 400} 11px ${look.value.font}`;
  const { width } = pen.measureText(text);
  const x = at.x + { left: width / 2, center: 0, right: -width / 2 }[style.align];
  if (frame.claim(rectAt({ x, y: at.y }, width + 2, TEXT_HEIGHT))) {
    Object.assign(pen, { globalAlpha: 1, textAlign: 'center', textBaseline: 'middle', lineJoin: 'round' });
    Object.assign(pen, { lineWidth: 3, strokeStyle: look.value.ground, fillStyle: style.color });
    pen.setLineDash([]);
    pen.strokeText(text, x, at.y);
    pen.fillText(text, x, at.y);
  }
}
