// A small picture of the whole matrix, from the patches that the heatmap holds anyway.

import { type Palette, rgbOf, sampleRamp } from '../color/colors';
import { rampOf, type Tone, zeroOf } from '../color/scale';
import { blockNumber, Channel, figureOf, type Size } from '../data/patch';
import { area, cellBox, intersect } from '../geometry/box';
import type { Stage } from '../geometry/camera';
import type { Layer } from '../geometry/levels';

const MOST_SIDE = 120;
const LEAST_SIDE = 36;

/** In pixels. It keeps the matrix's proportions, as far as it stays wide enough to aim at. */
export function thumbnailSize(stage: Stage): Size {
  const room = stage.rows === 1 ? stage.width : Math.min(stage.width, stage.height);
  const longSide = Math.min(room / 4, MOST_SIDE);
  const longest = Math.max(stage.rows, stage.cols);
  const side = (cells: number) => Math.max(Math.round((longSide * cells) / longest), LEAST_SIDE);
  return { rows: stage.rows === 1 ? 12 : side(stage.rows), cols: side(stage.cols) };
}

/** The RMS of the blocks under each pixel. */
export function thumbnailValues(layers: readonly Layer[], matrix: Size, size: Size): Float64Array {
  const values = new Float64Array(size.rows * size.cols);
  const height = matrix.rows / size.rows;
  const width = matrix.cols / size.cols;
  return values.map((_, pixel) => {
    const top = Math.floor(pixel / size.cols) * height;
    const left = (pixel % size.cols) * width;
    const corner = cellBox({ row: Math.floor(top), col: Math.floor(left) });
    const patch = layers.findLast(({ cells }) => area(intersect(cells, corner)) > 0)?.patch;
    if (!patch) {
      return 0;
    }
    const cells = intersect({ top, left, bottom: top + height, right: left + width }, patch.cells);
    let squares = 0;
    let blocks = 0;
    for (let row = top; row < cells.bottom; row += 2 ** patch.rowLevel) {
      for (let col = left; col < cells.right; col += 2 ** patch.colLevel) {
        squares += (figureOf(patch, blockNumber(patch, { row, col }), Channel.rms) / patch.scale) ** 2;
        blocks++;
      }
    }
    return Math.sqrt(squares / blocks) * patch.scale;
  });
}

/** Shades values on a log scale that spans nearly all of them, and at least a factor of two. A change begins at none. */
export function shadeThumbnail(values: Float64Array, size: Size, palette: Palette, tone?: Tone): ImageData {
  const logs = values.filter((value) => value > 0).map(Math.log2);
  logs.sort();
  const quantile = (share: number) => logs[Math.round(share * (logs.length - 1))] ?? 0;
  const low = Math.min(quantile(0.01), quantile(0.5) - 0.5);
  const high = Math.max(quantile(0.995), quantile(0.5) + 0.7);
  const ramp = rampOf({ ramp: 'magnitude', tone }, palette);
  const image = new ImageData(size.cols, size.rows);
  values.forEach((value, pixel) => {
    const share = tone ? value / 2 ** high : (Math.log2(value) - low) / (high - low);
    const color = value > 0 ? sampleRamp(ramp, share) : rgbOf(zeroOf({ tone }, palette));
    image.data.set([...color, 255], 4 * pixel);
  });
  return image;
}
