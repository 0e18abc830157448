import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, type HeatmapPage, lightness, type Picture, type Pixel, type Spot, test } from './heatmap-page';
import { tensorOf, writeSafetensors } from './safetensors';

const isAccent = ({ red, green, blue }: Pixel): boolean => red === 0xa9 && green === 0x95 && blue === 0xff;

/** Works the pointer in shares of the plot's sides, and so many pixels beyond. */
class Hand {
  constructor(
    private readonly page: Page,
    private readonly heatmap: HeatmapPage,
  ) {}

  async at(across: number, down: number, beyond: Partial<Spot> = {}): Promise<[number, number]> {
    const { x = 0, y = 0, width = 0, height = 0 } = (await this.heatmap.plot.boundingBox()) ?? {};
    return [x + across * width + (beyond.x ?? 0), y + down * height + (beyond.y ?? 0)];
  }

  async hover(across: number, down: number, beyond?: Partial<Spot>): Promise<void> {
    await this.page.mouse.move(...(await this.at(across, down, beyond)));
  }

  async click(across: number, down: number, beyond?: Partial<Spot>): Promise<void> {
    await this.page.mouse.click(...(await this.at(across, down, beyond)));
  }

  async drag(from: [number, number], to: [number, number]): Promise<void> {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 2 });
    await this.page.mouse.up();
  }
}

async function goTo(page: Page, text: string): Promise<void> {
  await page.keyboard.press('g');
  await page.getByRole('combobox', { name: 'Place' }).fill(text);
  await page.keyboard.press('Enter');
}

/** A GPT-2 of width 256 with four heads, whose token n is " tn". */
function writeModel(folder: string): string {
  const config = { model_type: 'gpt2', n_embd: 256, n_head: 4, n_layer: 1, vocab_size: 1000 };
  const vocab = Object.fromEntries(Array.from({ length: 1000 }, (_, id) => [id === 5 ? '<b>' : `Ġt${id}`, id]));
  const tokenizer = { model: { type: 'BPE', vocab, merges: [] }, decoder: { type: 'ByteLevel' } };
  writeSafetensors(join(folder, 'model.safetensors'), {
    'wte.weight': tensorOf([1000, 256], (index) => Math.floor(index / 256)),
    'h.0.attn.c_attn.weight': tensorOf([256, 768], () => 1),
  });
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  writeFileSync(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  return folder;
}

test('a strip, the minimap and the searches lead to row 250,000', async ({ page, heatmap }) => {
  const planted = new Map([
    [1000 * 16 + 3, Number.NaN],
    [90_000 * 16 + 5, -9],
    [200_000 * 16, Number.POSITIVE_INFINITY],
    [259_000 * 16 + 1, 8],
  ]);
  const isHot = (index: number) => Math.floor(index / 16) === 250_000;
  await heatmap.show(tensorOf([260_000, 16], (index) => planted.get(index) ?? (isHot(index) ? 5 : 1)));
  const hand = new Hand(page, heatmap);
  const status = heatmap.root.locator('.heatmap-message');

  // One pixel is 400 rows, and the spike draws the pointer from two pixels away.
  await hand.hover(1, 250_000 / 260_000, { x: 20, y: 2 });
  await expect(heatmap.readout).toContainText('row 250,000L2 norm 20 · 5 × the median');
  await hand.click(1, 250_000 / 260_000, { x: 20, y: 2 });
  await expect.poll(() => heatmap.param('region')).toBe('0,250000,0,1,16');
  await hand.hover(7.5 / 16, 1, { y: 20 });
  await expect(heatmap.readout).toContainText('column 7L2 norm 509.925');

  await hand.hover(0.5, 0.5);
  await heatmap.press('z');
  await expect(heatmap.readout).toContainText(/\[250000, \d+\] 5/);
  await page.keyboard.press('ArrowDown');
  await expect.poll(() => heatmap.param('region')).toBe('0,250001,0,1,16');

  await page.getByRole('img', { name: 'Minimap' }).click({ position: { x: 10, y: 30 } });
  await expect.poll(async () => (await heatmap.param('camera'))?.split(',')[0]).toBe('65000');

  for (const [key, cell, said] of [
    ['e', '90000,5', 'The largest in magnitude: -9'],
    ['d', '259000,1', 'Number 2 in magnitude: 8'],
    ['Shift+N', '1000,3', 'NaN: one of 2 values'],
    ['Shift+N', '200000,0', 'Inf: one of 2 values'],
  ] as const) {
    await page.keyboard.press(key);
    await expect(status).toContainText(said);
    expect(await heatmap.param('cell')).toBe(cell);
  }

  await goTo(page, '250000, 16');
  await expect(page.getByRole('listbox', { name: 'Places' })).toContainText('that axis runs from 0 to 15');
  await page.getByRole('combobox', { name: 'Place' }).fill('250000, -8');
  await page.keyboard.press('Enter');
  await expect.poll(() => heatmap.param('camera')).toBe('250000.5,8.5,64');
  await hand.hover(0.5, 0.5);
  await expect(heatmap.readout).toContainText('[250000, 8] 5');
});

test('regions are selected and outlined, and Measure and Probe leave them alone', async ({
  page,
  workbench,
  heatmap,
}) => {
  await workbench.open(writeModel(workbench.folder), { node: 'h.0.attn.c_attn.weight' });
  await heatmap.settle();
  const hand = new Hand(page, heatmap);
  const region = () => heatmap.param('region');

  await hand.click(0.45, 0, { y: -30 });
  await expect.poll(region).toBe('0,0,320,256,64');
  await page.mouse.move(0, 0);
  await heatmap.settle();
  const picture = await heatmap.picture();
  const outline = picture.where((pixel) => pixel.y === 100 && isAccent(pixel));
  const columns = outline.map(({ x }) => Math.round((x / picture.width) * 768));
  expect(Math.abs(Math.min(...columns) - 320)).toBeLessThanOrEqual(3);
  expect(Math.abs(Math.max(...columns) - 384)).toBeLessThanOrEqual(3);

  await hand.click(0.9, 0, { y: -46 });
  await expect.poll(region).toBe('0,0,512,256,256');
  await heatmap.root.getByRole('button', { name: 'Select tiles' }).click();
  await hand.click(200.5 / 768, 200.5 / 256);
  await expect.poll(region).toBe('0,128,128,128,128');
  await page.keyboard.press('r');
  await expect.poll(region).toBe('0,200,0,1,768');
  await page.keyboard.press('Shift+C');
  await expect.poll(region).toBe('0,0,200,256,1');
  await page.keyboard.press('Shift+X');
  await hand.drag(await hand.at(300.5 / 768, 99.5 / 256), await hand.at(100.5 / 768, 50.5 / 256));
  await expect.poll(region).toBe('0,50,100,50,201');

  await page.keyboard.press('Shift+M');
  await hand.drag(await hand.at(64 / 768, 0, { x: 3, y: 3 }), await hand.at(192 / 768, 0.5, { x: -3, y: 2 }));
  await expect(heatmap.root.locator('.heatmap-extent')).toContainText('128 × 128 = 16,384 values');
  await expect(heatmap.root.locator('.heatmap-extent')).toContainText('2 heads');
  await page.keyboard.press('Shift+P');
  await hand.click(600.5 / 768, 30.5 / 256);
  await expect(heatmap.root.locator('.heatmap-pin')).toHaveText('[30, 600] 1');
  await page.keyboard.press('Escape');
  await expect(heatmap.root.locator('.heatmap-extent')).toBeHidden();
  await expect(page).toHaveURL(/probes=/);

  await page.reload();
  await expect(heatmap.root.locator('.heatmap-pin')).toHaveText('[30, 600] 1');
  await page.getByRole('button', { name: 'Remove the probe' }).click();
  await expect.poll(() => heatmap.param('probes')).toBeNull();
  expect(await region()).toBe('0,50,100,50,201');
});

/** The columns, to the nearest 16, at which a picture has lines that the plain one lacks. */
function linesAcross(picture: Picture, plain: Picture, columns: number): number[] {
  const y = Math.floor(picture.height * 0.3);
  const lines = picture.where((pixel) => pixel.y === y && Math.abs(lightness(pixel) - lightness(plain.at(pixel))) > 1);
  return [...new Set(lines.map(({ x }) => 16 * Math.round((x / picture.width) * (columns / 16))))];
}

test('overlays are drawn on their own, and an embedding shows its tokens', async ({ page, workbench, heatmap }) => {
  await workbench.open(writeModel(workbench.folder), { node: 'h.0.attn.c_attn.weight', overlays: '-heads,-parts' });
  await heatmap.settle();
  const plain = await heatmap.picture();
  await heatmap.visit({ overlays: '-heads' });
  expect(linesAcross(await heatmap.picture(), plain, 768)).toEqual([256, 512]);
  await heatmap.root.getByRole('button', { name: 'Overlays' }).click();
  await page.getByLabel('Fused-part boundaries').uncheck();
  await page.getByLabel('Address grid').check();
  await page.getByLabel('Stride markers').check();
  await page.keyboard.press('Escape');
  await heatmap.settle();
  expect(await heatmap.param('overlays')).toBe('-heads,-parts,grid,strides');
  expect(linesAcross(await heatmap.picture(), plain, 768)).toEqual([128, 256, 384, 512, 640]);
  await expect(heatmap.root).toContainText('contiguous · strides (768, 1)');

  await heatmap.go({ node: 'wte.weight', overlays: '' });
  await expect(page.getByRole('button', { name: 'Select heads' })).toBeDisabled();
  await goTo(page, 't700');
  await expect.poll(() => heatmap.param('region')).toBe('0,700,0,1,256');
  const hand = new Hand(page, heatmap);
  await hand.hover(0.5, 0.5);
  await expect(heatmap.readout).toContainText(/\[700, \d+\] 700 “ t700”/);
  await heatmap.visit({ camera: '0,0,20' });
  await hand.hover(0, 0, { x: -60, y: 110 });
  await expect(heatmap.readout).toHaveText('row 5 “<b>”');

  await page.mouse.move(0, 0);
  await heatmap.go({ model: 'demo:q4', node: 'layer.1.attn.q_proj.weight', camera: '', region: '' });
  await expect(page.getByRole('button', { name: 'Select heads' })).toBeEnabled();
  await heatmap.settle();
  const ungrouped = await heatmap.picture();
  await heatmap.visit({ overlays: 'groups' });
  await expect(heatmap.root).toContainText('Groups of 1 × 32 share a scale');
  expect(linesAcross(await heatmap.picture(), ungrouped, 160)).toEqual([32, 64, 96, 128]);
});
