// The canvas above the picture. Pointing repaints it, and leaves the colours and the printed values alone.
import type { Grouping, Tensor } from '../../../api/types';
import { DARK } from '../color/colors';
import { drawMeasurement, drawPointer, drawRegion, drawSelection, withinPicture } from '../drawing/overlay';
import { freshPen, type Look, type Pen } from '../drawing/pen';
import { drawRulers, type Rulers } from '../drawing/rulers';
import { MARGIN } from '../edges';
import { type Box, cellBox, type Place } from '../geometry/box';
import type { Viewport } from '../geometry/camera';
import { spanOf } from '../tools/regions';
import { drawGrid, drawGroupBoundaries, drawPartBoundaries, drawUnitBoundaries } from './boundaries';
import { drawShapes, drawStrides } from './labels';
import type { Overlay } from './settings';
import { drawStrip, type Strip } from './strips';

/** Everything that is on the canvas at one moment. */
export interface Sheet {
  view: Viewport;
  room: { width: number; height: number };
  gutters: Box;
  look: Look;
  pixelRatio: number;
  /** The picture is dark whatever the theme, as that of a change is. */
  isDark: boolean;
  tensor: Tensor;
  grouping: Grouping | undefined;
  rulers: Rulers;
  strips: Strip[];
  overlays: Overlay[];
  cell: Place | undefined;
  region: Box | undefined;
  /** What a click would select. */
  preview: Box | undefined;
  measured: Box | undefined;
  /** Where the pointer is in a picture beside this one. */
  pointed: Place | undefined;
}

const LIGHT_INK = '#e2e4e8';

/** In the order in which they are drawn. */
const PAINTERS: [Overlay, (pen: Pen, sheet: Sheet) => void][] = [
  ['groups', (pen, { view, grouping }) => grouping && drawGroupBoundaries(pen, view, grouping)],
  ['heads', (pen, { view, rulers }) => drawUnitBoundaries(pen, view, rulers.sides)],
  ['parts', (pen, { view, rulers }) => drawPartBoundaries(pen, view, rulers.sides)],
  ['grid', (pen, { view }) => drawGrid(pen, view)],
  ['shape', (pen, { view, rulers }) => drawShapes(pen, view, rulers.sides)],
  ['strides', (pen, { view, tensor }) => drawStrides(pen, view, tensor)],
];

export function paintSheet(canvas: HTMLCanvasElement, sheet: Sheet): void {
  const { view, room, gutters, look, pixelRatio, cell, region, preview, measured, pointed } = sheet;
  const pen = freshPen(canvas, room, gutters, { pixelRatio, look });
  if (!pen) {
    return;
  }

  drawRulers(pen, view, sheet.rulers);
  const chosen = [cell && cellBox(cell), region, preview].filter((box) => box !== undefined);
  for (const strip of sheet.strips) {
    // A selected row crosses every column, and lighting them all would say nothing.
    const spans = chosen.map((box) => spanOf(box, strip.axis));
    const lit = spans.filter(([start, end]) => end - start < view[strip.axis].cells);
    drawStrip(pen, view, strip, lit);
  }
  withinPicture(pen, view, 0, () => {
    const onPicture = sheet.isDark ? { ...pen, look: { ...look, palette: DARK, text: LIGHT_INK } } : pen;
    for (const [, paint] of PAINTERS.filter(([id]) => sheet.overlays.includes(id))) {
      paint(onPicture, sheet);
    }
  });
  withinPicture(pen, view, MARGIN, () => {
    const lit = sheet.rulers.sequences.rows?.lit;
    if (lit !== undefined && view.rows.cells > 1) {
      drawRegion(pen, view, { top: lit, bottom: lit + 1, left: 0, right: view.cols.cells }, 1);
    }
    if (preview) {
      drawRegion(pen, view, preview, 1);
    }
    if (region) {
      drawRegion(pen, view, region, 2);
    }
    if (cell) {
      drawSelection(pen, view, cell);
    }
    if (measured) {
      drawMeasurement(pen, view, measured);
    }
    if (pointed) {
      drawPointer(pen, view, pointed);
    }
  });
}
