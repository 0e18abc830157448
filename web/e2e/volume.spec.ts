import { join } from 'node:path';
import type { Cell, LatticeRequest } from '../src/api/types';
import { isAmber, isBlue } from './heatmap-page';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { expect, type Pixel, type SpacePage, test } from './space-page';
import { expectParam, hashOf } from './url';

const LONG = 250_000;

/** Slices of 64 × 64 alternate in sign. Each has one loud value, further down than the last one's. */
function stacked(index: number): number {
  const [slice, row, col] = [Math.floor(index / 4096), Math.floor(index / 64) % 64, index % 64];
  const isLoud = row === 10 + 20 * slice && col === 40;
  return (slice % 2 === 0 ? 1 : -1) * (isLoud ? 8 * (slice + 1) : 1);
}

function fileOf(tensors: Record<string, TestTensor>): string {
  return writeSafetensors(join(test.info().outputDir, 'model.safetensors'), tensors);
}

/** The pixel above the middle of where the picture has a cell. */
async function pixelOf(space: SpacePage, cell: Cell): Promise<Pixel> {
  const address = hashOf(space.root.page()).node ?? '';
  const region = { ...cell, rows: 1, cols: 1 };
  const box = await space.ask((stage, selection) => stage.frame()?.boxOf(selection), {
    kind: 'region' as const,
    address,
    region,
  });
  if (!box) {
    throw new Error(`${JSON.stringify(cell)} is not in the picture`);
  }
  return space.project({ x: (box.min.x + box.max.x) / 2, y: box.max.y, z: (box.min.z + box.max.z) / 2 });
}

async function hueAt(space: SpacePage, pixel: Pixel): Promise<string> {
  const [red = 0, green = 0, blue = 0] = await space.colorAt(pixel);
  const color = { ...pixel, red, green, blue };
  return isAmber(color) ? 'amber' : isBlue(color) ? 'blue' : 'neither';
}

test('a kernel’s bar gives its exact value, and the selection is shared with the heatmap', async ({ page, space }) => {
  await space.open(fileOf({ w: tensorOf([6, 2, 3, 3], (index) => index - 50.5) }), 'volume', { node: 'w' });
  await space.press('8');
  // [4, 1, 2, 0] is value 4·18 + 9 + 6 = 87.
  const pixel = await pixelOf(space, { matrix: 0, row: 4, col: 15 });
  await space.hover(pixel);
  await expect(space.readout).toContainText('w[4, 1, 2, 0]');
  await expect(space.readout).toContainText('36.5');
  expect(await hueAt(space, pixel)).toBe('amber');
  expect(await hueAt(space, await pixelOf(space, { matrix: 0, row: 0, col: 0 }))).toBe('blue');
  await space.click(pixel);

  await page.keyboard.press('2');
  await expect(page.locator('.heatmap')).toHaveAttribute('aria-busy', 'false');
  await page.keyboard.press('ArrowUp');
  await space.press('1', 'f');
  const { width = 0, height = 0 } = (await space.picture.boundingBox()) ?? {};
  expect((await space.hitAt({ x: width / 2, y: height / 2 }))?.cell).toEqual({ matrix: 0, row: 3, col: 15 });

  await space.press('Home', '8', 'Shift+X');
  const corners = [pixelOf(space, { matrix: 0, row: 1, col: 0 }), pixelOf(space, { matrix: 0, row: 1, col: 17 })];
  await space.drag(await Promise.all(corners));
  await expectParam(page, 'region', '0,1,0,1,18');

  await space.press('Shift+P');
  await space.click(await pixelOf(space, { matrix: 0, row: 5, col: 17 }));
  await expect(page.locator('.space-cards')).toContainText('56.5');
});

test('a volume’s threshold and planes change the picture', async ({ page, space }) => {
  await space.open(fileOf({ w: tensorOf([3, 64, 64], stacked) }), 'volume', { node: 'w', threshold: '4' });
  await space.press('8');
  const loudAt = (slice: number) => pixelOf(space, { matrix: slice, row: 10 + 20 * slice, col: 40 });
  const quiet = await pixelOf(space, { matrix: 1, row: 32, col: 20 });
  expect([await hueAt(space, await loudAt(1)), await hueAt(space, quiet)]).toEqual(['blue', 'amber']);
  expect((await space.hitAt(await loudAt(1)))?.cell).toEqual({ matrix: 1, row: 30, col: 40 });
  await expect(space.root).toContainText('3 of 12,288');

  await page.getByRole('slider', { name: 'Threshold' }).fill('16');
  await space.idle();
  await expect(space.root).toContainText('1 of 12,288');
  expect(await hueAt(space, await loudAt(1))).toBe('amber');

  await page.getByRole('slider', { name: 'Plane along axis 0' }).fill('1');
  await space.idle();
  expect(await hueAt(space, quiet)).toBe('blue');
  expect((await space.hitAt(quiet))?.cell).toEqual({ matrix: 1, row: 32, col: 20 });
});

test('heads are grouped by their KV head, and follow the Outliner', async ({ page, space }) => {
  await space.open('demo:base', 'volume', { node: '/layer/0/attn/q/weight', form: 'volume', planes: '-' });
  const parts = page.getByRole('region', { name: 'Parts' });
  await expect(parts.getByRole('heading')).toHaveText(['sharing KV head 0', 'sharing KV head 1']);
  await parts.getByRole('button', { name: /^head 7/ }).click();
  await expectParam(page, 'region', '0,112,0,16,160');
  await expect(page.getByRole('treeitem', { selected: true })).toContainText('q_proj');

  await page.getByRole('treeitem', { name: /k_proj/ }).click();
  await expect(parts.getByRole('heading')).toHaveText(['serves query heads 0–4', 'serves query heads 5–9']);
});

test('a long embedding is fetched by the screenful, down to its last value', async ({ page, space }) => {
  const asked: number[] = [];
  page.on('request', (request) => {
    const { lattices = [] }: Partial<LatticeRequest> = request.url().includes('/lattices')
      ? request.postDataJSON()
      : {};
    const counts = lattices.map((spans) => spans.reduce((all, { length, step }) => all * Math.ceil(length / step), 1));
    asked.push(counts.reduce((sum, count) => sum + count, 0));
  });
  const file = fileOf({ w: tensorOf([LONG, 8], (index) => Math.floor(index / 8)) });
  await space.open(file, 'volume', { node: `w[${LONG - 1}, 7]` });
  await space.press('Shift+G');
  const tile = await space.hitAt(await pixelOf(space, { matrix: 0, row: 100_000, col: 4 }));
  expect(tile?.region).toMatchObject({ col: 0, rows: 128, cols: 8 });
  expect((tile?.region?.row ?? 1) % 128).toBe(0);
  await space.press('f', '8');
  await space.hover(await pixelOf(space, { matrix: 0, row: LONG - 2, col: 6 }));
  await expect(space.readout).toContainText(`w[${LONG - 2}, 6]`);
  expect(Math.max(...asked)).toBeGreaterThan(0);
  expect(Math.max(...asked)).toBeLessThanOrEqual(65_536);
});

test('a tensor with nothing to raise says why', async ({ page, workbench }) => {
  const sentences = {
    empty: 'Its shape is 0 × 4.',
    lone: 'Its one value is 2.5.',
    level: 'Every value is 7.',
    lost: 'Every value is NaN.',
  };
  const file = fileOf({
    empty: tensorOf([0, 4], () => 0),
    lone: tensorOf([], () => 2.5),
    level: tensorOf([4, 4], () => 7),
    lost: tensorOf([2, 2, 2], () => Number.NaN),
  });
  await workbench.open(file, { view: 'volume', node: 'empty' });
  for (const [name, sentence] of Object.entries(sentences)) {
    await page.getByRole('treeitem', { name }).click();
    await expect(page.getByText(sentence)).toBeVisible();
  }
});

test('a value chosen elsewhere is brought into view, measured, and hidden with its tensor', async ({ page, space }) => {
  const file = fileOf({ w: tensorOf([64, 64], (index) => index) });
  await space.open(file, 'volume', { node: 'w[2, 2]', lens: 'ortho' });
  await space.press('f', '8', 'Control+p');
  await page.keyboard.type('[60, 50]');
  await page.getByRole('option', { name: /\[60, 50\]/ }).click();
  await expectParam(page, 'cell', '60,50');
  const { width = 0, height = 0 } = (await space.picture.boundingBox()) ?? {};
  const middle = { x: width / 2, y: height / 2 };
  await expect.poll(async () => (await space.hitAt(middle))?.cell).toEqual({ matrix: 0, row: 60, col: 50 });

  await space.press('Shift+M');
  await space.click(middle);
  await space.click(await pixelOf(space, { matrix: 0, row: 62, col: 53 }));
  await expect(page.getByRole('region', { name: 'Measurement' })).toContainText('+131');

  await page.keyboard.press('h');
  await expect(page.getByText('This tensor is hidden')).toBeVisible();
  await page.getByRole('button', { name: 'Show all' }).click();
  await expect(space.picture).toBeVisible();
  expect(hashOf(page).cell).toBe('60,50');
});

test('a lone large value rises above the blocks round it', async ({ space }) => {
  const file = fileOf({ w: tensorOf([1024, 1024], (index) => (index === 500 * 1024 + 500 ? -4 : 1)) });
  await space.open(file, 'volume', { node: 'w' });
  await space.press('8');
  const heightAt = async (row: number, col: number) =>
    (await space.hitAt(await pixelOf(space, { matrix: 0, row, col })))?.box?.max.y ?? Number.NaN;
  expect((await heightAt(500, 500)) / (await heightAt(300, 300))).toBeCloseTo(4);
});
