// The picture of a similarity matrix: where its cells lie, and their colours.

import type { Size } from '../../ui/size';
import { inkOn, type Ramp, sampleRamp } from '../heatmap/color/colors';
import { themed } from './canvas';

const margin = 12;
const lineHeight = 13;
const largestCell = 64;
const smallestCellWithText = 42;

interface Grid {
  count: number;
  left: number;
  top: number;
  cell: number;
}

export interface Colouring {
  ramp: Ramp;
  low: number;
  high: number;
}

export function gridOf(labels: readonly string[], size: Size): Grid {
  const gutter = Math.min(160, margin + 8 + 6.2 * Math.max(...labels.map(({ length }) => length)));
  const side = Math.max(labels.length / 8, Math.min(size.width, size.height) - gutter - margin);
  return { count: labels.length, left: gutter, top: gutter, cell: Math.min(largestCell, side / labels.length) };
}

export function cellAt({ count, left, top, cell }: Grid, x: number, y: number): { a: number; b: number } | undefined {
  const a = Math.floor((y - top) / cell);
  const b = Math.floor((x - left) / cell);
  return Math.min(a, b) >= 0 && Math.max(a, b) < count ? { a, b } : undefined;
}

/** The range of the pairs, since the ones of the diagonal would leave them all one colour. A signed one is symmetric. */
export function rangeOf(values: Float32Array, count: number, isSigned: boolean): { low: number; high: number } {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  values.forEach((value, place) => {
    if (place % (count + 1) !== 0 && Number.isFinite(value)) {
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  });
  if (isSigned) {
    const reach = Math.max(-low, high) > 0 ? Math.max(-low, high) : 1;
    return { low: -reach, high: reach };
  }
  return low < high ? { low, high } : { low: 0, high: 1 };
}

/** Three decimals, so that a column of them lines up. */
export function formatScore(value: number): string {
  return Number.isFinite(value) ? Number(value.toFixed(3)).toFixed(3).replace('-', '−') : '–';
}

function colourOf({ ramp, low, high }: Colouring, value: number): [number, number, number] {
  return sampleRamp(ramp, (value - low) / (high - low));
}

function paintCells(context: CanvasRenderingContext2D, grid: Grid, values: Float32Array, colouring: Colouring): void {
  const { count, left, top, cell } = grid;
  const image = new ImageData(count, count);
  values.forEach((value, place) => {
    if (place % (count + 1) !== 0 && Number.isFinite(value)) {
      image.data.set([...colourOf(colouring, value), 255], 4 * place);
    }
  });
  const cells = new OffscreenCanvas(count, count);
  cells.getContext('2d')?.putImageData(image, 0, 0);
  context.fillStyle = themed('--border-strong');
  context.fillRect(left, top, count * cell, count * cell);
  context.imageSmoothingEnabled = cell * devicePixelRatio < 1;
  context.drawImage(cells, left, top, count * cell, count * cell);
}

function printValues(context: CanvasRenderingContext2D, grid: Grid, values: Float32Array, colouring: Colouring): void {
  const { count, left, top, cell } = grid;
  context.textAlign = 'center';
  values.forEach((value, place) => {
    const isPlain = place % (count + 1) === 0 || !Number.isFinite(value);
    context.fillStyle = isPlain ? themed('--text-muted') : inkOn(colourOf(colouring, value));
    const text = formatScore(value);
    context.fillText(text, left + ((place % count) + 0.5) * cell, top + (Math.floor(place / count) + 0.5) * cell);
  });
}

function printLabels(context: CanvasRenderingContext2D, { left, top, cell }: Grid, labels: readonly string[]): void {
  const step = Math.ceil(lineHeight / cell);
  context.fillStyle = themed('--text-muted');
  for (let place = 0; place < labels.length; place += step) {
    const label = labels[place] ?? '';
    const along = (place + 0.5) * cell;
    context.textAlign = 'right';
    context.fillText(label, left - 6, top + along, left - 8);
    context.save();
    context.translate(left + along, top - 6);
    context.rotate(-Math.PI / 2);
    context.textAlign = 'left';
    context.fillText(label, 0, 0, top - 8);
    context.restore();
  }
}

export function paintGrid(
  context: CanvasRenderingContext2D,
  grid: Grid,
  matrix: { labels: readonly string[]; values: Float32Array },
  colouring: Colouring,
): void {
  context.textBaseline = 'middle';
  paintCells(context, grid, matrix.values, colouring);
  printLabels(context, grid, matrix.labels);
  if (grid.cell >= smallestCellWithText) {
    printValues(context, grid, matrix.values, colouring);
  }
}
