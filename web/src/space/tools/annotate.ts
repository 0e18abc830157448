import type { Pixel } from '../geometry';
import type { Frame } from '../scene';
import { anchorOf } from './anchor';
import { drawGrid } from './grid';
import { ends, probes } from './marks';
import { measurement } from './measurement';
import { isShown } from './overlays';
import { Pen } from './pen';
import { readingOf } from './readings';
import { drawStorage } from './storage';

const GAP = 8;
const RISES = [16, -16, 36, -36];

/** Puts a tag in the first free corner round a pixel, and returns the middle of its nearer side. */
function putTag(pen: Pen, frame: Frame, text: string, { x, y }: Pixel): Pixel {
  const width = pen.rectOf(text, { x: 0, y }).right;
  const rects = RISES.flatMap((rise) =>
    [x + GAP, x - GAP - width].map((left) => pen.rectOf(text, { x: left, y: y - rise })),
  );
  const rect = rects.find((each) => frame.claim(each)) ?? pen.rectOf(text, { x: x + GAP, y });
  pen.tag(text, rect);
  return { x: rect.left > x ? rect.left : rect.right, y: (rect.top + rect.bottom) / 2 };
}

function drawMeasurement(pen: Pen, frame: Frame): void {
  const anchors = ends.value.map((end) => anchorOf(end, frame));
  const [from, to] = anchors;
  if (from && to) {
    pen.line(from, to);
  }
  anchors.forEach((anchor, place) => {
    if (anchor) {
      pen.dot(anchor);
      putTag(pen, frame, place === 0 ? 'A' : 'B', anchor);
    }
  });
  const [outermost, ...others] = measurement.value ?? [];
  if (from && to && outermost) {
    const text = `${outermost.label} ${outermost.text}${others.length > 0 ? ' …' : ''}`;
    putTag(pen, frame, text, { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
  }
}

function drawProbes(pen: Pen, frame: Frame): void {
  probes.value.forEach((probe, place) => {
    const anchor = anchorOf(probe, frame);
    if (anchor) {
      // Only a value is short enough for the picture. The card has the rest.
      const reading = readingOf(probe);
      const text = reading?.value === undefined ? String(place + 1) : `${place + 1}: ${reading.text}`;
      pen.line(anchor, putTag(pen, frame, text, anchor));
      pen.dot(anchor);
    }
  });
}

function withPen(context: CanvasRenderingContext2D, draw: (pen: Pen) => void): void {
  context.save();
  draw(new Pen(context));
  context.restore();
}

/** Draws the measurement and the probes. It comes before the labels, which then keep clear of them. */
export function annotateTools(context: CanvasRenderingContext2D, frame: Frame): void {
  if (ends.value.length + probes.value.length > 0) {
    withPen(context, (pen) => {
      drawMeasurement(pen, frame);
      drawProbes(pen, frame);
    });
  }
}

/** Draws the address grid, the shapes and the strides, in the room that the labels have left. */
export function annotateOverlays(context: CanvasRenderingContext2D, frame: Frame): void {
  if (isShown('grid')) {
    withPen(context, (pen) => drawGrid(pen, frame));
  }
  if (isShown('shape') || isShown('strides')) {
    withPen(context, (pen) => drawStorage(pen, frame));
  }
}
