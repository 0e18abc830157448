// A band twice as hot as its neighbours, one outlier and one NaN can each be seen at every zoom.
import { Chance } from '../src/testing/chance';
import { expect, type HeatmapPage, isMagenta, lightness, type Picture, type Pixel, test } from './heatmap-page';
import { type TestTensor, tensorOf } from './safetensors';

const ROWS = 6000;
const COLS = 1500;
const SIGMA = 0.02;
const BAND = { start: 2790, end: 3010 };
const OUTLIER = { row: 3301, col: 903 };
/** It lies at the band's edge, so that one picture shows both. */
const NAN = { row: BAND.end, col: 1009 };
/** Pixels per cell, from the fitted view through every level to printed values. The themes differ in colours alone. */
const SCALES = { dark: [0.01, 0.2, 0.4, 0.8, 1, 2, 3, 12, 64], light: [0.01, 64] };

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

type Cell = typeof OUTLIER;

/** Where a camera that is aimed at one position shows another. The picture fills the plot. */
function pixelAlong(cells: number, pixels: number, aim: number, wanted: number, position: number): number {
  const scale = Math.max(wanted, pixels / cells);
  const first = Math.min(Math.max(aim - pixels / scale / 2, 0), cells - pixels / scale);
  return (position - first) * scale;
}

async function lookAt(heatmap: HeatmapPage, aim: Cell, scale: number) {
  const camera = `${aim.row + 0.5},${aim.col + 0.5},${scale}`;
  await heatmap.visit({ camera, outliers: '', overlays: '-minimap,-norms' });
  const picture = await heatmap.picture();
  const yOf = (row: number) => pixelAlong(ROWS, picture.height, aim.row + 0.5, scale, row);
  const xOf = (col: number) => pixelAlong(COLS, picture.width, aim.col + 0.5, scale, col);
  const reach = Math.max(scale / 2, 10) + 3;
  const near = ({ row, col }: Cell) => {
    const [x, y] = [xOf(col + 0.5), yOf(row + 0.5)];
    return (pixel: Pixel) => Math.abs(pixel.x - x) <= reach && Math.abs(pixel.y - y) <= reach;
  };
  const shows = ({ row, col }: Cell) => xOf(col) > reach && yOf(row) < picture.height - reach;
  return { picture, yOf, near, shows };
}

type Sight = Awaited<ReturnType<typeof lookAt>>;

function meanLightness(picture: Picture, top: number, bottom: number): number {
  const pixels = picture.where((pixel) => pixel.y >= top && pixel.y < bottom && !isMagenta(pixel));
  return pixels.reduce((sum, pixel) => sum + lightness(pixel), 0) / pixels.length;
}

function expectBand({ picture, yOf }: Sight): void {
  const edge = yOf(BAND.end);
  const depth = Math.min(edge - yOf(BAND.start), edge);
  const contrast = meanLightness(picture, edge - depth, edge) - meanLightness(picture, edge, edge + depth);
  expect(Math.abs(contrast), 'the band stands out').toBeGreaterThan(5);
}

function expectNaN({ picture, near }: Sight): void {
  const mark = picture.where(isMagenta);
  expect(mark.length, 'the NaN is marked').toBeGreaterThan(25);
  expect(mark.filter(near(NAN)), 'nothing else is').toHaveLength(mark.length);
}

function expectOutlier({ picture, yOf, near }: Sight, bare: Picture): void {
  const mark = picture.where((pixel) => Math.abs(lightness(pixel) - lightness(bare.at(pixel))) > 25);
  const isNear = near(OUTLIER);
  expect(mark.filter(isNear).length, 'the outlier is marked').toBeGreaterThan(60);
  // The band's own largest values may have small rings.
  const isOutsideBand = ({ y }: Pixel) => y < yOf(BAND.start) - 8 || y > yOf(BAND.end) + 8;
  expect(
    mark.filter((pixel) => !isNear(pixel) && isOutsideBand(pixel)),
    'nothing else is',
  ).toEqual([]);
}

for (const [theme, scales] of Object.entries(SCALES)) {
  test(`a hot band, one outlier and one NaN show at every zoom in the ${theme} theme`, async ({ page, heatmap }) => {
    test.slow();
    await page.addInitScript((name) => localStorage.setItem('tensormorph.theme', name), theme);
    await heatmap.show(weights());
    await expect(heatmap.legend).toContainText('1 NaN');
    for (const scale of scales) {
      await test.step(`at ${scale} pixels a cell`, async () => {
        const ofBand = await lookAt(heatmap, NAN, scale);
        expectBand(ofBand);
        expectNaN(ofBand);
        const ofOutlier = ofBand.shows(OUTLIER) ? ofBand : await lookAt(heatmap, OUTLIER, scale);
        await heatmap.visit({ outliers: 'off' });
        expectOutlier(ofOutlier, await heatmap.picture());
      });
    }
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
