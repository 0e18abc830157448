import { middleOf } from '../geometry';
import type { Look } from '../look';
import type { Rect } from '../scene';

const LINE_HEIGHT = 13;
const PADDING = { x: 3, y: 1 };
const MOST_LETTERS = 44;
/** A name that is cut to fit keeps at least so many. */
const FEWEST_LETTERS = 4;

/** One or two lines of text, measured. */
export interface Tag {
  label: string;
  caption: string;
  bold: boolean;
  width: number;
  height: number;
}

/** How a text stands out from what is behind it: by a halo, on a plate, or not at all. */
export interface Ink {
  color: string;
  halo?: string;
  plate?: string;
}

/** Names differ at their ends, so the cut is in the middle. */
function shortened(text: string): string {
  const letters = [...text];
  const half = MOST_LETTERS / 2;
  return letters.length > MOST_LETTERS
    ? `${letters.slice(0, half - 1).join('')}…${letters.slice(-half).join('')}`
    : text;
}

const widths = new Map<string, number>();
const MOST_WIDTHS = 20_000;

/** Measures and writes the texts of a picture. */
export class Lettering {
  constructor(
    private readonly pen: CanvasRenderingContext2D,
    private readonly look: Look,
  ) {}

  tag(label: string, caption = '', bold = false): Tag {
    const [first, second] = [shortened(label), shortened(caption)];
    const width = Math.max(this.widthOf(first, this.labelFont(bold)), this.widthOf(second, this.captionFont()));
    const height = (second ? 2 : 1) * LINE_HEIGHT;
    return { label: first, caption: second, bold, width: width + 2 * PADDING.x, height: height + 2 * PADDING.y };
  }

  /** As much of a name as a width holds: its beginning, or of one such as "expert 7" the number. */
  abridged(label: string, width: number): Tag | undefined {
    const fits = (tag: Tag) => tag.width - PADDING.x <= width;
    const [number] = /(?<= )\d+$/.exec(label) ?? [];
    if (number) {
      return [this.tag(number)].find(fits);
    }
    const letters = [...label].slice(0, MOST_LETTERS);
    for (let count = letters.length - 1; count >= FEWEST_LETTERS; count--) {
      const tag = this.tag(`${letters.slice(0, count).join('')}…`);
      if (fits(tag)) {
        return tag;
      }
    }
    return undefined;
  }

  write({ label, caption, bold }: Tag, rect: Rect, ink: Ink): void {
    const { pen } = this;
    if (ink.plate) {
      pen.beginPath();
      pen.roundRect(Math.round(rect.left), Math.round(rect.top), rect.right - rect.left, rect.bottom - rect.top, 3);
      pen.fillStyle = ink.plate;
      pen.fill();
    }
    const x = Math.round(middleOf(rect).x);
    const y = Math.round(rect.top + PADDING.y + LINE_HEIGHT) - 3;
    this.line(label, x, y, this.labelFont(bold), ink);
    if (caption) {
      pen.globalAlpha = 0.75;
      this.line(caption, x, y + LINE_HEIGHT, this.captionFont(), ink);
      pen.globalAlpha = 1;
    }
  }

  private line(text: string, x: number, y: number, font: string, { color, halo }: Ink): void {
    const { pen } = this;
    pen.font = font;
    pen.textAlign = 'center';
    pen.textBaseline = 'alphabetic';
    if (halo) {
      pen.lineJoin = 'round';
      pen.lineWidth = 3;
      pen.strokeStyle = halo;
      pen.strokeText(text, x, y);
    }
    pen.fillStyle = color;
    pen.fillText(text, x, y);
  }

  private labelFont(bold: boolean): string {
    return `${bold ? 600 : 400} 11px ${this.look.font}`;
  }

  private captionFont(): string {
    return `400 10px ${this.look.font}`;
  }

  private widthOf(text: string, font: string): number {
    const key = `${font.slice(0, 6)} ${text}`;
    let width = widths.get(key);
    if (width === undefined) {
      this.pen.font = font;
      width = Math.ceil(this.pen.measureText(text).width);
      if (widths.size === MOST_WIDTHS) {
        widths.clear();
      }
      widths.set(key, width);
    }
    return width;
  }
}
