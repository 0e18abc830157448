import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, type HeatmapPage, isAmber, isBlue, lightness, type Pixel, test } from './heatmap-page';
import { tensorOf, writeSafetensors } from './safetensors';

const BACKGROUND = 0x1e1f21;
const ACCENT = 0xa995ff;
const VIRIDIS = { low: 0x440154, quarter: 0x3b528b, middle: 0x21918c, high: 0xfde725 };
const SIGNED = { low: 0x8acdfc, quarter: 0x306abe, threeQuarters: 0x9a5a12, high: 0xf6b933 };

async function choose(page: Page, heatmap: HeatmapPage, shading: string): Promise<void> {
  await heatmap.root.getByRole('button', { name: /^Shading / }).click();
  await page.getByRole('dialog', { name: 'Shading' }).getByRole('button', { name: shading, exact: true }).click();
  await heatmap.settle();
}

/** The pixels in the middle of so many equal stripes across a picture that fills the plot. */
async function stripes(heatmap: HeatmapPage, count: number): Promise<Pixel[]> {
  const picture = await heatmap.picture();
  const xOf = (stripe: number) => ((stripe + 0.5) * picture.width) / count;
  return Array.from({ length: count }, (_, stripe) => picture.at({ x: xOf(stripe), y: picture.height * 0.3 }));
}

/** A colour may be off by the rounding of the GPU. */
function expectColors(pixels: Pixel[], colors: number[]): void {
  const seen = pixels.map(({ red, green, blue }, k) => {
    const wanted = colors[k] ?? 0;
    const error = Math.hypot(red - (wanted >> 16), green - ((wanted >> 8) & 0xff), blue - (wanted & 0xff));
    return error < 3 ? wanted : (red << 16) | (green << 8) | blue;
  });
  expect(seen.map((color) => color.toString(16))).toEqual(colors.map((color) => color.toString(16)));
}

test('scales and ranges give the colours that they promise, and only a locked range travels', async ({
  page,
  workbench,
  heatmap,
}) => {
  // ln(1 + 9.05) is half of ln(1 + 100).
  const values = [-100, -50, 0, 9.05, 100];
  const striped = (factor: number) =>
    tensorOf([2048, 100], (index) => factor * (values[Math.floor((index % 100) / 20)] ?? 0));
  const file = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    first: striped(1),
    second: striped(0.5),
  });
  await workbench.open(file, { node: 'first' });
  await heatmap.settle();
  await expect(heatmap.legend).toContainText('RMS of 4 × 1 values, log scale');
  await choose(page, heatmap, 'Signed value');
  await expect(heatmap.legend).toContainText('≤−1000≥100Mean of 4 × 1 values');

  await heatmap.visit({ scale: 'symlog', range: '-100,100' });
  expectColors((await stripes(heatmap, 5)).slice(2), [BACKGROUND, SIGNED.threeQuarters, SIGNED.high]);
  await heatmap.visit({ scale: 'log', range: '25,100' });
  expectColors(await stripes(heatmap, 5), [VIRIDIS.high, VIRIDIS.middle, BACKGROUND, VIRIDIS.low, VIRIDIS.high]);
  await heatmap.visit({ scale: '', range: '' });

  await page.getByRole('button', { name: 'Scale and range' }).click();
  await page.getByLabel('Low end').fill('300');
  await page.getByLabel('High end').press('Enter');
  await expect(heatmap.legend.getByRole('alert')).toContainText('must be less');
  await page.getByLabel('Low end').fill('-200');
  await page.getByLabel('High end').fill('200');
  await page.getByLabel('High end').press('Enter');
  await page.keyboard.press('Escape');
  await heatmap.settle();
  expectColors((await stripes(heatmap, 5)).slice(0, 1), [SIGNED.quarter]);
  const other = (name: string) => page.getByRole('treeitem', { name: new RegExp(`^${name}`) }).click();
  await other('second');
  await expect(heatmap.legend).toContainText('≤−500≥50');
  await heatmap.press('Shift+L');
  await other('first');
  await expect.poll(() => heatmap.param('node')).toContain('first');
  await heatmap.settle();
  await expect(heatmap.legend).toContainText('≤−500≥50');
  expectColors((await stripes(heatmap, 5)).slice(0, 2), [SIGNED.low, SIGNED.low]);
});

test('sparsity, outliers and a brush count the values of every block', async ({ page, heatmap }) => {
  // Stripes of no, a quarter of and all zeros; in the last, one row in 16 holds −64. So σ is about 8.
  await heatmap.show(
    tensorOf([8192, 64], (index) => {
      const row = Math.floor(index / 64);
      return [1, Math.min(row % 4, 1), 0, row % 16 ? 1 : -64][Math.floor((index % 64) / 16)] ?? 0;
    }),
  );
  await heatmap.visit({ outliers: 'off' });
  await choose(page, heatmap, 'Sparsity');
  await expect(heatmap.root).toContainText('31.3% are exactly 0');
  expectColors(await stripes(heatmap, 4), [VIRIDIS.low, VIRIDIS.quarter, VIRIDIS.high, VIRIDIS.low]);
  await heatmap.visit({ near: '0.25' });
  expectColors((await stripes(heatmap, 4)).slice(0, 3), [VIRIDIS.high, VIRIDIS.high, VIRIDIS.high]);

  await heatmap.press('s');
  await expect(heatmap.root).toContainText('The largest lies at 7.96 σ');
  expectColors(await stripes(heatmap, 4), [BACKGROUND, BACKGROUND, BACKGROUND, SIGNED.low]);
  await heatmap.visit({ beyond: '10' });
  expectColors((await stripes(heatmap, 4)).slice(3), [BACKGROUND]);

  await heatmap.visit({ shading: '', brush: '60,64,abs' });
  const [dim, , , lit] = (await stripes(heatmap, 4)).map(lightness);
  expect(lit).toBeGreaterThan((dim ?? 100) + 25);
  await heatmap.plot.hover({ position: await heatmap.fromMiddle(250, 0) });
  await expect(heatmap.readout).toContainText('6.25% of the block in the brush');
  await page.mouse.move(0, 0);
  await heatmap.visit({ camera: '16.5,48,20', overlays: '-minimap' });
  const picture = await heatmap.picture();
  const isLit = (pixel: Pixel) => pixel.blue > 250 && pixel.red < 180;
  const rows = new Set(picture.where(isLit).map(({ y }) => y));
  expectColors([picture.at({ x: picture.width - 30, y: picture.height / 2 })], [ACCENT]);
  expect(rows.size).toBeLessThan(picture.height / 8);
  await heatmap.legend.getByRole('button', { name: /60 ≤ \|w\| ≤ 64/ }).click();
  await expect.poll(() => heatmap.param('brush')).toBeNull();
});

test('the rank slider takes a matrix apart, and correlations and scales are read on hover', async ({
  page,
  heatmap,
}) => {
  // Two orthogonal patterns of signs, of sizes 3 and 1, which hold 90% and 10% of the squares.
  const sign = (isPositive: boolean) => (isPositive ? 1 : -1);
  await heatmap.show(
    tensorOf([128, 128], (index) => 3 * sign(index % 128 < 64) + sign(index % 64 < 32) * sign(index < 8192)),
  );
  const hover = async () => heatmap.plot.hover({ position: { x: 2, y: 2 } });
  const shown = async (label: string) =>
    Number(new RegExp(`${label}\\D*?(-?[\\d.e-]+)`).exec(await heatmap.readout.innerText())?.[1]);
  await choose(page, heatmap, 'SVD reconstruction');
  await expect(heatmap.root).toContainText('Holds');
  await page.getByRole('slider', { name: 'Rank' }).press('Home');
  await expect(heatmap.root).toContainText('Holds 90% of');
  await hover();
  await expect(heatmap.readout).toContainText('[0, 0] 4');
  await expect.poll(() => shown('Rank 1')).toBeCloseTo(3, 3);

  await choose(page, heatmap, 'SVD residual');
  await expect(heatmap.root).toContainText('Holds 10% of');
  expect((await stripes(heatmap, 4)).map((pixel) => Number(isAmber(pixel)) - Number(isBlue(pixel)))).toEqual([
    1, -1, 1, -1,
  ]);

  await choose(page, heatmap, 'Group scales');
  await expect(heatmap.root).toContainText('one scale for every 1 × 128 values');

  // Rows of the two halves agree in the large pattern and differ in the small one: (9 − 1) ÷ (9 + 1).
  await heatmap.visit({ region: '0,70,0,1,128' });
  await choose(page, heatmap, 'Row correlation');
  await expect(heatmap.legend).toContainText('Correlation');
  await expect(heatmap.legend).toContainText('≤0.8');
  await expect.poll(() => heatmap.param('region')).toBe('0,70,0,1,128');
  const { x } = await heatmap.fromMiddle();
  await heatmap.plot.hover({ position: { x: 2 * x - 2, y: 2 } });
  await expect.poll(() => shown('127\\]')).toBeCloseTo(0.8, 4);
  await choose(page, heatmap, 'Magnitude');
  await expect.poll(() => heatmap.param('node')).not.toContain('=');
  await expect.poll(() => heatmap.param('region')).toBe('0,70,0,1,128');
});

test('a costly analysis waits to be asked for', async ({ page, heatmap }) => {
  await page.route(/\/detail\?.*lowrank/, async (route) => {
    const detail = await (await route.fetch()).json();
    await route.fulfill({ json: { ...detail, pending: { cost: 'a long time', costly: true } } });
  });
  const reads: string[] = [];
  page.on('request', (request) => /\/patch\?.*lowrank/.test(request.url()) && reads.push(request.url()));
  await heatmap.show(tensorOf([32, 32], Math.sin));
  await heatmap.visit({ shading: 'lowrank' });
  await expect(heatmap.root).toContainText('It takes a long time');
  expect(reads).toEqual([]);
  await heatmap.root.getByRole('button', { name: 'Compute' }).click();
  await expect(heatmap.legend).toContainText('Rank 16: Value');
});

test('each leading axis has a selector, and small multiples share one range', async ({ page, heatmap }) => {
  const values = [-2, -1, 0, 1, 2, 2];
  await heatmap.show(tensorOf([2, 3, 64, 64], (index) => values[Math.floor(index / 4096)] ?? 0));
  await heatmap.root.getByLabel('axis 0').fill('1');
  await heatmap.root.getByLabel('axis 1').fill('2');
  await expect.poll(() => heatmap.param('matrix')).toBe('5');

  await heatmap.root.getByRole('button', { name: 'Show or hide small multiples' }).click();
  const panels = page.locator('.heatmap-panels canvas');
  await expect(panels).toHaveCount(6);
  await heatmap.settle();
  const pixels = await panels.evaluateAll((canvases: HTMLCanvasElement[]) =>
    canvases.map((canvas) => {
      const [red = 0, green = 0, blue = 0] = canvas.getContext('2d')?.getImageData(9, 9, 1, 1).data ?? [];
      return { x: 9, y: 9, red, green, blue };
    }),
  );
  expectColors(pixels, [SIGNED.low, SIGNED.quarter, BACKGROUND, SIGNED.threeQuarters, SIGNED.high, SIGNED.high]);
  await page.getByRole('button', { name: '[1, 0]' }).click();
  await heatmap.settle();
  expect(await heatmap.param('matrix')).toBe('3');
});
