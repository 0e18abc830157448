import type { Frame } from '../scene';
import { anchorOf } from './anchor';
import { drawGrid } from './grid';
import { ends, probes } from './marks';
import { measurement } from './measurement';
import { isShown } from './overlays';
import { Pen } from './pen';
import { readingOf } from './readings';

function drawMeasurement(pen: Pen, frame: Frame): void {
  const anchors = ends.value.map((end) => anchorOf(end, frame));
  const [from, to] = anchors;
  if (from && to) {
    pen.line(from, to);
  }
  anchors.forEach((anchor, place) => {
    if (anchor) {
      const name = place === 0 ? 'A' : 'B';
      pen.dot(anchor);
      pen.tag(name, pen.rectOf(name, { x: anchor.x - 22, y: anchor.y - 12 }));
    }
  });
  const [outermost, ...others] = measurement.value ?? [];
  if (from && to && outermost) {
    const text = `${outermost.label} ${outermost.text}${others.length > 0 ? ' …' : ''}`;
    pen.tag(text, pen.rectOf(text, { x: (from.x + to.x) / 2 + 8, y: (from.y + to.y) / 2 - 12 }));
  }
}

function drawProbes(pen: Pen, frame: Frame): void {
  probes.value.forEach((probe, place) => {
    const anchor = anchorOf(probe, frame);
    if (anchor) {
      const text = `${place + 1}: ${readingOf(probe)?.text ?? '…'}`;
      const corners = [-22, 22, -42, 42].map((rise) => ({ x: anchor.x + 14, y: anchor.y + rise }));
      const corner = corners.find((each) => frame.claim(pen.rectOf(text, each))) ?? corners[0] ?? anchor;
      pen.line(anchor, corner);
      pen.dot(anchor);
      pen.tag(text, pen.rectOf(text, corner));
    }
  });
}

/** Draws the address grid, the measurement and the probes over a picture. It reads signals. */
export function annotateTools(context: CanvasRenderingContext2D, frame: Frame): void {
  if (!isShown('grid') && ends.value.length + probes.value.length === 0) {
    return;
  }
  context.save();
  const pen = new Pen(context);
  if (isShown('grid')) {
    drawGrid(pen, frame);
  }
  drawMeasurement(pen, frame);
  drawProbes(pen, frame);
  context.restore();
}
