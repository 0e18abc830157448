// The few things that the tools draw over the picture.
import { theme } from '../../ui/theme';
import type { Pixel } from '../geometry';
import type { Rect } from '../scene';

const padding = 4;
const tagHeight = 16;

export class Pen {
  private readonly style = getComputedStyle(document.documentElement);

  constructor(private readonly context: CanvasRenderingContext2D) {
    void theme.value;
    context.font = `11px ${this.style.getPropertyValue('--font-mono')}`;
    context.textBaseline = 'middle';
    context.textAlign = 'left';
  }

  /** Where a tag would lie with the middle of its left side at a pixel. */
  rectOf(text: string, { x, y }: Pixel): Rect {
    const width = this.context.measureText(text).width + 2 * padding;
    return { left: x, top: y - tagHeight / 2, right: x + width, bottom: y + tagHeight / 2 };
  }

  tag(text: string, { left, top, right, bottom }: Rect, color = '--text'): void {
    const { context } = this;
    context.beginPath();
    context.roundRect(left, top, right - left, bottom - top, 3);
    this.paint('--panel', '--border-strong', 1);
    context.fillStyle = this.style.getPropertyValue(color);
    context.fillText(text, left + padding, (top + bottom) / 2 + 0.5);
  }

  /** A light line on a dark one, or the reverse, shows on any shading. */
  line(from: Pixel, to: Pixel): void {
    this.context.beginPath();
    this.context.moveTo(from.x, from.y);
    this.context.lineTo(to.x, to.y);
    this.stroke('--view', 4);
    this.stroke('--text', 1.5);
  }

  dot({ x, y }: Pixel): void {
    this.context.beginPath();
    this.context.arc(x, y, 4, 0, 2 * Math.PI);
    this.paint('--text', '--view', 1.5);
  }

  private paint(fill: string, edge: string, width: number): void {
    this.context.fillStyle = this.style.getPropertyValue(fill);
    this.context.fill();
    this.stroke(edge, width);
  }

  private stroke(color: string, width: number): void {
    this.context.strokeStyle = this.style.getPropertyValue(color);
    this.context.lineWidth = width;
    this.context.stroke();
  }
}
