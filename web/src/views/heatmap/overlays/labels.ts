// Shapes and strides, on the picture and in words.
import type { Strides, Tensor } from '../../../api/types';
import { formatCount, formatShape } from '../../../ui/format';
import { strokeCased } from '../drawing/overlay';
import { CHIP_HEIGHT, chipWidth, drawChip, type Pen } from '../drawing/pen';
import { AXES } from '../geometry/axis';
import { area, type Box, intersect, middle, type Point } from '../geometry/box';
import { pixelBox, pointAt, type Viewport, visibleBox } from '../geometry/camera';
import { partsOf, type Sides, unitsOf } from '../geometry/ticks';
import { linesBox, shapeOf } from '../tools/regions';

/** A unit is labelled once it takes so many pixels. */
const LABELLED_UNIT = { rows: 2 * CHIP_HEIGHT, cols: 130 };

/** Labels a box in the middle of what is in view of it, if the label fits there. */
function drawShapeOf(pen: Pen, view: Viewport, cells: Box, name: string): void {
  const shown = intersect(cells, visibleBox(view));
  const { top, left, bottom, right } = pixelBox(view, shown);
  const text = `${name}: ${shapeOf(cells)}`;
  const width = chipWidth(pen, text);
  if (area(shown) > 0 && width < right - left && CHIP_HEIGHT < bottom - top) {
    const { x, y } = pointAt(view, middle(shown));
    drawChip(pen, text, { x: x - width / 2, y: y - CHIP_HEIGHT / 2 });
  }
}

/** Labels the units of a divided side where they have the room, and otherwise its parts. */
export function drawShapes(pen: Pen, view: Viewport, sides: Sides): void {
  const matrix = { rows: view.rows.cells, cols: view.cols.cells };
  for (const axis of AXES) {
    const units = unitsOf(sides[axis].bands, view[axis], LABELLED_UNIT[axis]);
    const segments = units.length > 0 ? units : partsOf(sides[axis].bands);
    for (const { start, end, labels } of segments) {
      drawShapeOf(pen, view, linesBox(matrix, axis, start, end), labels[0] ?? '');
    }
    if (segments.length > 0) {
      return;
    }
  }
}

/** It clears the first tile's label. */
const ARROW_INSET = 30;
const ARROW_LENGTH = 56;
const BARB = 5;

function drawArrow(pen: Pen, from: Point, by: Point): void {
  const tip = { x: from.x + by.x * ARROW_LENGTH, y: from.y + by.y * ARROW_LENGTH };
  const { context } = pen;
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(tip.x, tip.y);
  context.moveTo(tip.x - BARB * (by.x + by.y), tip.y - BARB * (by.y + by.x));
  context.lineTo(tip.x, tip.y);
  context.lineTo(tip.x - BARB * (by.x - by.y), tip.y - BARB * (by.y - by.x));
  strokeCased(pen, '#fff', 1.5);
}

/** Arrows from the picture's corner say how far the next column and the next row lie in storage. */
export function drawStrides(pen: Pen, view: Viewport, { layout, strides }: Tensor): void {
  const steps = strides?.steps ?? [];
  const { top, left } = pixelBox(view, visibleBox(view));
  const from = { x: left + ARROW_INSET, y: top + ARROW_INSET };
  const colStep = steps.at(-1);
  const rowStep = steps[layout.colAxis - 1];
  if (layout.cols > 1 && colStep !== undefined) {
    drawArrow(pen, from, { x: 1, y: 0 });
    drawChip(pen, `stride ${formatCount(colStep)}`, { x: from.x + ARROW_LENGTH + 6, y: from.y - CHIP_HEIGHT / 2 });
  }
  if (layout.rows > 1 && rowStep !== undefined) {
    drawArrow(pen, from, { x: 0, y: 1 });
    drawChip(pen, `stride ${formatCount(rowStep)}`, { x: from.x - 8, y: from.y + ARROW_LENGTH + 6 });
  }
}

export function describeStrides(strides: Strides | undefined): string {
  if (!strides) {
    return 'No strides: these values are decoded or computed';
  }
  const { steps, offset, view, contiguous } = strides;
  const facts = [
    view ? 'A view' : 'Stored on its own',
    contiguous ? 'contiguous' : 'not contiguous',
    steps.length > 0 && `strides (${steps.join(', ')})`,
    offset > 0 && `offset ${formatCount(offset)}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

export function describeShape(shape: number[], dtype: string, view: Viewport): string {
  const { top, left, bottom, right } = visibleBox(view);
  const shown = { top: Math.round(top), left: Math.round(left), bottom: Math.round(bottom), right: Math.round(right) };
  const isAll = area(shown) === shape.reduce((product, length) => product * length, 1);
  return `${formatShape(shape)} · ${dtype}${isAll ? '' : ` · ${shapeOf(shown)} in view`}`;
}
