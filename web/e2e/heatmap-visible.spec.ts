// A band twice as hot as its neighbours, one outlier and one NaN can each be seen at every zoom.
import { Chance } from '../src/views/heatmap/testing';
import { expect, type HeatmapPage, isMagenta, lightness, type Picture, type Pixel, test } from './heatmap-page';
import { type TestTensor, tensorOf } from './safetensors';

const ROWS = 6000;
const COLS = 1500;
const SIGMA = 0.02;
const BAND = { start: 2790, end: 3010 };
const OUTLIER = { row: 1501, col: 403 };
const NAN = { row: 4507, col: 1109 };
/** Pixels per cell, from the fitted view through every level to printed values. The themes differ in colours alone. */
const SCALES = { dark: [0.01, 0.2, 0.4, 0.8, 1, 2, 3, 12, 64], light: [0.01, 3, 64] };

function weights(): TestTensor {
  const chance = new Chance(1);
  return tensorOf([ROWS, COLS], (index) => {
    const row = Math.floor(index / COLS);
    if (index === OUTLIER.row * COLS + OUTLIER.col) {
      return -40 * SIGMA;
    }
    if (index === NAN.row * COLS + NAN.col) {
      return Number.NaN;
    }
    return chance.normal() * (row >= BAND.start && row < BAND.end ? 2 * SIGMA : SIGMA);
  });
}

/** Where a camera that is aimed at a position shows it, and a cell's length there. The picture fills the plot. */
function along(cells: number, pixels: number, position: number, wanted: number): { pixel: number; scale: number } {
  const scale = Math.max(wanted, pixels / cells);
  const first = Math.min(Math.max(position - pixels / scale / 2, 0), cells - pixels / scale);
  return { pixel: (position - first) * scale, scale };
}

async function lookAt(heatmap: HeatmapPage, row: number, col: number, scale: number) {
  await heatmap.visit({ camera: `${row},${col},${scale}`, outliers: '', overlays: '-minimap,-norms' });
  const picture = await heatmap.picture();
  const y = along(ROWS, picture.height, row, scale);
  const x = along(COLS, picture.width, col, scale);
  const reach = Math.max(scale / 2, 10) + 3;
  const isNear = (pixel: Pixel) => Math.abs(pixel.x - x.pixel) <= reach && Math.abs(pixel.y - y.pixel) <= reach;
  return { picture, y, isNear };
}

function meanLightness(picture: Picture, top: number, bottom: number): number {
  const pixels = picture.where(({ y }) => y >= top && y < bottom);
  return pixels.reduce((sum, pixel) => sum + lightness(pixel), 0) / pixels.length;
}

for (const [theme, scales] of Object.entries(SCALES)) {
  test.describe(`in the ${theme} theme`, () => {
    test.slow();
    test.beforeEach(async ({ page, heatmap }) => {
      await page.addInitScript((name) => localStorage.setItem('tensormorph.theme', name), theme);
      await heatmap.show(weights());
    });

    test('a band twice as hot stands out at every zoom', async ({ heatmap }) => {
      for (const scale of scales) {
        const { picture, y } = await lookAt(heatmap, BAND.end, COLS / 2, scale);
        const depth = Math.min((BAND.end - BAND.start) * y.scale, picture.height / 2);
        const inside = meanLightness(picture, y.pixel - depth, y.pixel);
        const outside = meanLightness(picture, y.pixel, y.pixel + depth);
        expect(Math.abs(inside - outside), `at ${scale} pixels a cell`).toBeGreaterThan(5);
      }
    });

    test('one outlier is marked at every zoom, and nothing else outside the band is', async ({ heatmap }) => {
      for (const scale of scales) {
        const { picture, y, isNear } = await lookAt(heatmap, OUTLIER.row + 0.5, OUTLIER.col + 0.5, scale);
        await heatmap.visit({ outliers: 'off' });
        const bare = await heatmap.picture();
        const mark = picture.where((pixel) => Math.abs(lightness(pixel) - lightness(bare.at(pixel))) > 25);
        expect(mark.filter(isNear).length, `at ${scale} pixels a cell`).toBeGreaterThan(60);
        // The band's own largest values may have small rings.
        const top = y.pixel + (BAND.start - OUTLIER.row) * y.scale - 8;
        const bottom = y.pixel + (BAND.end - OUTLIER.row) * y.scale + 8;
        expect(mark.filter((pixel) => !isNear(pixel) && (pixel.y < top || pixel.y > bottom))).toEqual([]);
      }
    });

    test('one NaN is marked at every zoom, and nothing else is', async ({ heatmap }) => {
      await expect(heatmap.legend).toContainText('1 NaN');
      for (const scale of scales) {
        const { picture, isNear } = await lookAt(heatmap, NAN.row + 0.5, NAN.col + 0.5, scale);
        const mark = picture.where(isMagenta);
        expect(mark.length, `at ${scale} pixels a cell`).toBeGreaterThan(25);
        expect(mark.filter(isNear)).toHaveLength(mark.length);
      }
    });
  });
}

/** As large as a real model's embedding. Rows are windows on a pool of noise, so that it is quick to make. */
function embedding(rows: number, cols: number): TestTensor {
  const chance = new Chance(2);
  const bf16 = (values: Float32Array) => Uint16Array.from(new Uint32Array(values.buffer), (bits) => bits >>> 16);
  const noise = Float32Array.from({ length: 1 << 18 }, () => chance.normal() * SIGMA);
  const [calm, hot] = [bf16(noise), bf16(noise.map((value) => 2 * value))];
  const data = new Uint16Array(rows * cols);
  for (let row = 0; row < rows; row++) {
    const start = chance.below(noise.length - cols);
    data.set((row >= 20_000 && row < 20_300 ? hot : calm).subarray(start, start + cols), row * cols);
  }
  data.set(bf16(Float32Array.of(40 * SIGMA)), 7001 * cols + 1203);
  data.set(bf16(Float32Array.of(Number.NaN)), 27_003 * cols + 3307);
  return { shape: [rows, cols], dtype: 'BF16', data };
}

test('in 32,000 × 4,096 values, all three are seen fully zoomed out', async ({ heatmap }) => {
  test.slow();
  await heatmap.open(embedding(32_000, 4096));
  await expect(heatmap.legend).toContainText('1 NaN', { timeout: 60_000 });
  await heatmap.settle();
  const marked = await heatmap.picture();
  await heatmap.visit({ outliers: 'off' });
  const bare = await heatmap.picture();
  const yOf = (row: number) => (row * bare.height) / 32_000;
  const near = (row: number, col: number) => (pixel: Pixel) =>
    Math.hypot(pixel.x - (col * bare.width) / 4096, pixel.y - yOf(row)) < 13;

  const band = meanLightness(bare, yOf(20_000), yOf(20_300) - 1);
  expect(band - meanLightness(bare, yOf(19_000), yOf(19_900))).toBeGreaterThan(20);
  const rings = marked.where((pixel) => lightness(pixel) - lightness(bare.at(pixel)) > 25);
  expect(rings.filter(near(7001, 1203)).length).toBeGreaterThan(60);
  const diamonds = marked.where(isMagenta);
  expect(diamonds.length).toBeGreaterThan(25);
  expect(diamonds.every(near(27_003, 3307))).toBe(true);
});

test('a click on a mark in the fitted view selects the very value behind it', async ({ heatmap }) => {
  await heatmap.show(weights());
  const { width, height } = await heatmap.picture();
  for (const [{ row, col }, text] of [
    [OUTLIER, '-0.8'],
    [NAN, 'NaN'],
  ] as const) {
    const position = { x: (col * width) / COLS + 2, y: (row * height) / ROWS - 2 };
    await heatmap.plot.hover({ position });
    await expect(heatmap.readout).toContainText(`[${row}, ${col}] ${text}`);
    await heatmap.plot.click({ position });
    await expect.poll(() => heatmap.param('cell')).toBe(`${row},${col}`);
  }
});
