import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Request, Route } from '@playwright/test';
import { expect, type HeatmapPage, isAmber, isBlue, isMagenta, lightness, test } from './heatmap-page';
import { StandInHub } from './hub';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';

/** Each value's size is its row, and the signs make a chessboard. */
function chessboard(rows: number, cols: number): TestTensor {
  return tensorOf([rows, cols], (index) => {
    const row = Math.floor(index / cols);
    return (row + (index % cols)) % 2 ? -row : row;
  });
}

async function camera(heatmap: HeatmapPage): Promise<number[]> {
  return ((await heatmap.param('camera')) ?? '').split(',').map((part) => Math.round(Number(part)));
}

test('row 250,000 is drawn, read and selected to the pixel, and a reload restores it', async ({ page, heatmap }) => {
  await heatmap.show(chessboard(260_000, 32));
  // Here, one step of a float32 is nearly three pixels.
  await heatmap.visit({ camera: `${250_000 + 7 / 176},16,176`, overlays: '-minimap' });
  const picture = await heatmap.picture();
  const corner = await heatmap.fromMiddle(0, -7);
  const beside = (x: number, y: number) => picture.at({ x: corner.x + x, y: corner.y + y });
  expect([beside(1, 1), beside(-2, -2)].map(isAmber)).toEqual([true, true]);
  expect([beside(1, -2), beside(-2, 1)].map(isBlue)).toEqual([true, true]);

  await heatmap.plot.hover({ position: beside(2, -2) });
  await expect(heatmap.readout).toContainText('[249999, 16] -249999');
  await heatmap.plot.click({ position: beside(2, 2) });
  await expect.poll(() => heatmap.param('cell')).toBe('250000,16');

  await page.mouse.move(0, 0);
  await heatmap.settle();
  const selected = await heatmap.picture();
  expect(selected.equals(picture)).toBe(false);
  await page.reload();
  await heatmap.settle();
  expect((await heatmap.picture()).equals(selected)).toBe(true);
});

test('the legend follows the level and the shading, and large cells print their values', async ({ heatmap }) => {
  await heatmap.show(tensorOf([4096, 512], (index) => (index % 2 ? -3 : 1)));
  await expect(heatmap.legend).toContainText('RMS of 8 × 1 values');
  await heatmap.press('s');
  await expect(heatmap.legend).toContainText('≤−30≥3Mean of 8 × 1 values');
  await heatmap.visit({ shading: 'extreme' });
  await expect(heatmap.legend).toContainText('Signed extreme of 8 × 1 values');
  await heatmap.visit({ shading: '' });

  for (const [scale, isPrinted] of [
    [32, false],
    [64, true],
  ] as const) {
    await heatmap.visit({ camera: `2000,256,${scale}` });
    await expect(heatmap.legend).toContainText('≤−30≥3Value');
    const ink = (await heatmap.picture()).where((pixel) => lightness(pixel) > 90);
    expect(ink.length > 0).toBe(isPrinted);
  }
});

test('the wheel zooms about the pointer, a drag pans, and keys do both', async ({ page, heatmap }) => {
  await heatmap.show(chessboard(1000, 1000));
  await heatmap.visit({ camera: '500,500,10' });
  await heatmap.plot.hover({ position: await heatmap.fromMiddle(200, 0) });
  await page.mouse.wheel(0, -240);
  await expect.poll(() => camera(heatmap)).toEqual([500, 510, 20]);

  await page.mouse.down();
  await heatmap.plot.hover({ position: await heatmap.fromMiddle(0, 100) });
  await page.mouse.up();
  await expect.poll(() => camera(heatmap)).toEqual([495, 520, 20]);
  expect(await heatmap.param('cell')).toBeNull();

  await page.keyboard.press('-');
  await expect.poll(() => camera(heatmap)).toEqual([495, 520, 10]);
  await page.keyboard.press('Shift+ArrowDown');
  await expect.poll(async () => (await camera(heatmap))[0]).toBeGreaterThan(515);

  await heatmap.visit({ cell: '900,100' });
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowUp');
  await page.keyboard.press('z');
  await expect.poll(() => heatmap.param('camera')).toBe('899.5,101.5,64');
  await page.keyboard.press('f');
  await expect.poll(() => heatmap.param('camera')).toBeNull();
});

test('requests for places that the view has left are cancelled', async ({ page, heatmap }) => {
  await heatmap.show(chessboard(20_000, 64));
  const held: Route[] = [];
  const cancelled: Request[] = [];
  page.on('requestfailed', (request) => cancelled.push(request));
  await page.route(/\/patch\?.*rowLevel=0&.*&y=4(&|$)/, (route) => held.push(route));

  await heatmap.go({ camera: '1150,32,20' });
  await expect.poll(() => held.length).toBe(1);
  await expect(heatmap.root).toHaveAttribute('aria-busy', 'true');
  await heatmap.visit({ camera: '15000,32,20' });
  await expect.poll(() => cancelled.map((request) => request.url())).toEqual([held[0]?.request().url()]);
});

test('pointing and moving the camera download nothing', async ({ page, workbench, heatmap }) => {
  const tensors = { shown: chessboard(2000, 512), other: chessboard(2000, 512) };
  const hub = new StandInHub(readFileSync(writeSafetensors(join(workbench.folder, 'upload'), tensors)));
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await workbench.open(StandInHub.repository, { node: 'shown' });
    await heatmap.settle();
    const sent = hub.sent;
    expect(sent).toBeGreaterThanOrEqual(tensors.shown.data.byteLength);

    await heatmap.visit({ camera: '1900.5,300.5,64' });
    await heatmap.plot.hover();
    await expect(heatmap.readout).toContainText('[1900, 300] 1900');
    await page.mouse.wheel(0, 240);
    await heatmap.press('Shift+ArrowDown');
    expect(hub.sent).toBe(sent);
  } finally {
    hub.close();
  }
});

test('a request that fails is reported, and can be tried again', async ({ page, heatmap }) => {
  await page.route(/\/patch\?/, (route) => route.abort());
  await heatmap.open(chessboard(100, 100));
  await expect(heatmap.root.getByRole('alert')).toContainText('The engine does not answer.');
  await page.unrouteAll();
  await heatmap.root.getByRole('button', { name: 'Try again' }).click();
  await heatmap.settle();
  expect((await heatmap.picture()).where(isAmber).length).toBeGreaterThan(10_000);
});

test('a lost WebGL context is rebuilt with the same picture', async ({ heatmap }) => {
  await heatmap.show(chessboard(100, 100));
  const before = await heatmap.picture();
  const extension = await heatmap.root
    .locator('.heatmap-colors')
    .evaluateHandle((canvas: HTMLCanvasElement) => canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context'));
  await extension.evaluate((context) => context?.loseContext());
  await expect(heatmap.root.getByRole('alert')).toContainText('graphics context');
  await extension.evaluate((context) => context?.restoreContext());
  await expect(heatmap.root.getByRole('alert')).toBeHidden();
  await heatmap.settle();
  expect((await heatmap.picture()).equals(before)).toBe(true);
});

test('a tall matrix fills the plot, and exact zeros have a colour of their own', async ({ heatmap }) => {
  await heatmap.show(tensorOf([50_257, 48], (index) => (index % 48 < 24 ? 0 : 1)));
  const picture = await heatmap.picture();
  for (const y of [0, picture.height - 1]) {
    expect(picture.at({ x: 0, y })).toMatchObject({ red: 0x1e, green: 0x1f, blue: 0x21 });
    expect(lightness(picture.at({ x: picture.width - 1, y }))).toBeGreaterThan(40);
  }
});

test('a vector is charted beneath its band, value by value', async ({ heatmap }) => {
  await heatmap.show(tensorOf([3072], (index) => (index === 768 ? -1 : 1)));
  const picture = await heatmap.picture();
  const lowest = picture.where((pixel) => pixel.y > picture.height - 10 && isBlue(pixel));
  expect(lowest.length).toBeGreaterThan(0);
  expect(lowest.filter(({ x }) => Math.abs(x - picture.width / 4) > 3)).toEqual([]);

  await heatmap.plot.hover({ position: { x: picture.width / 4 + 4, y: picture.height - 4 } });
  await expect(heatmap.readout).toContainText('[768] -1');
  await heatmap.visit({ camera: '0.5,2000.5,20' });
  await heatmap.plot.hover();
  await expect(heatmap.readout).toContainText('[2000] 1');
});

test('a stack shows one matrix at a time', async ({ heatmap }) => {
  await heatmap.show(tensorOf([3, 64, 64], (index) => (Math.floor(index / 4096) === 1 ? -2 : 2)));
  const position = await heatmap.fromMiddle(3, 3);
  expect(isAmber((await heatmap.picture()).at(position))).toBe(true);
  await heatmap.press('.');
  await expect(heatmap.root.getByLabel('Matrix', { exact: true })).toHaveValue('1');
  expect(isBlue((await heatmap.picture()).at(position))).toBe(true);
  await heatmap.plot.click({ position });
  await expect(heatmap.readout).toContainText('[1, 32, 32] -2');
  await expect.poll(() => heatmap.param('cell')).toBe('1,32,32');
});

test('a tensor of rank 0 shows its one value, with all the digits of a wide integer', async ({ heatmap }) => {
  await heatmap.show({ shape: [], dtype: 'I64', data: BigInt64Array.of(9_007_199_254_740_993n) });
  await expect(heatmap.root).toContainText('A single value, with no axes.');
  await heatmap.plot.hover();
  await expect(heatmap.readout).toContainText('9007199254740993');
});

test('an empty tensor says that it is', async ({ page, heatmap }) => {
  await heatmap.open(tensorOf([0, 768], () => 0));
  await expect(page.getByText('Its shape is 0 × 768.')).toBeVisible();
});

test('a tensor of nothing but NaN says so', async ({ heatmap }) => {
  await heatmap.show(tensorOf([2000, 100], () => Number.NaN));
  await expect(heatmap.root).toContainText('Every value is NaN.');
  const picture = await heatmap.picture();
  expect(picture.where(isMagenta).length).toBeGreaterThan(0.9 * picture.width * picture.height);
});

for (const size of [1e300, 1e-300]) {
  test(`F64 values of ${size} keep their colours`, async ({ heatmap }) => {
    await heatmap.show({ shape: [2, 2], dtype: 'F64', data: Float64Array.of(size, -size, size / 2, 0) });
    const picture = await heatmap.picture();
    const near = async (x: number, y: number) => picture.at(await heatmap.fromMiddle(x, y));
    expect(await near(-9, -9)).toMatchObject({ red: 0xf6, green: 0xb9, blue: 0x33 });
    expect(await near(9, -9)).toMatchObject({ red: 0x8a, green: 0xcd, blue: 0xfc });
    expect(await near(-9, 9)).toMatchObject({ red: 0x9a, green: 0x5a, blue: 0x12 });
  });
}
