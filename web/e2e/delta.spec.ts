import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workbench } from './fixture';
import { expect, isMagenta, lightness, type Pixel, test } from './heatmap-page';
import { StandInHub } from './hub';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';

const isCyan = ({ red, green, blue }: Pixel) => Math.min(green, blue) > red + 80;
const isRed = ({ red, green, blue }: Pixel) => red > Math.max(green, blue) + 80;
const isGrey = ({ red, blue }: Pixel) => Math.abs(red - blue) < 16 && red > 80;

/** Opens the comparison of two files. Each tensor is given as it is in A and in B. */
async function compare(
  workbench: Workbench,
  tensors: Record<string, [TestTensor | undefined, TestTensor]>,
  place: Record<string, string>,
): Promise<void> {
  const files = ['a', 'b'].map((side, k) => {
    const own = Object.entries(tensors).flatMap(([name, sides]) => (sides[k] ? [[name, sides[k]]] : []));
    return writeSafetensors(join(workbench.folder, `${side}.safetensors`), Object.fromEntries(own));
  });
  await workbench.open(files.join(' .. '), place);
}

test('a change is cyan up, red down and dark unchanged at every zoom, beside A and B', async ({
  page,
  workbench,
  heatmap,
}) => {
  // Four stripes of columns: unchanged, up, down, and up and down by turns.
  const [rows, cols] = [2048, 64];
  const changeAt = (index: number) =>
    [0, 0.5, -0.5, Math.floor(index / cols) % 2 ? 0.5 : -0.5][(index % cols) >> 4] ?? 0;
  const after = tensorOf([rows, cols], (index) => (index === 1500 * cols + 4 ? Number.NaN : 2 + changeAt(index)));
  await compare(workbench, { w: [tensorOf([rows, cols], () => 2), after] }, { node: 'w', view: 'heatmap' });
  await heatmap.settle();
  await expect(heatmap.legend).toContainText('RMS Δ of');
  await expect(heatmap.root).toContainText('1 value became NaN or Inf in B.');
  const far = await heatmap.picture();
  const stripe = (k: number) => far.at({ x: ((k + 0.5) * far.width) / 4, y: far.height * 0.3 });
  expect(lightness(stripe(0))).toBeLessThan(20);
  expect([isCyan(stripe(1)), isRed(stripe(2)), isGrey(stripe(3))]).toEqual([true, true, true]);
  expect(far.where(isMagenta).length).toBeGreaterThan(20);

  await heatmap.visit({ shading: 'relative', camera: '100.5,40.5,64' });
  await expect(heatmap.legend).toContainText('Δ ÷ |A|');
  await expect(heatmap.legend).toContainText('≥25%');

  // A drag in B moves the camera of all three, and a click in A selects in the change.
  await page.getByRole('button', { name: 'Show or hide A and B beside their change' }).click();
  await heatmap.settle();
  const plotOf = (name: string) => page.getByRole('region', { name, exact: true }).getByRole('application');
  const { x = 0, y = 0, width = 0, height = 0 } = (await plotOf('B').boundingBox()) ?? {};
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2 - 128, { steps: 2 });
  await page.mouse.up();
  for (const name of ['A', 'B', 'Δ']) {
    await plotOf(name).hover();
    await expect(page.getByRole('region', { name, exact: true }).locator('.heatmap-readout')).toContainText(
      '[102, 40]',
    );
    await expect(page.locator('.status-cursor')).toContainText('A 2 B 1.5 Δ -0.5');
  }
  await plotOf('A').click();
  await expect.poll(() => heatmap.param('cell')).toBe('102,40');
  await expect(page.locator('.change-sides')).toContainText('0 01111111 10000000000000000000000');
  await expect(page.locator('.inspector')).toContainText('−25%');
  await expect(page.locator('.inspector')).toContainText('4,194,304 of the stored type');
});

test('the plots show a change, its rank, and why there is none', async ({ page, workbench, heatmap }) => {
  const side = 48;
  const before = tensorOf([side, side], (index) => Math.sin(index * index));
  const update = (row: number, col: number) => 0.01 * Math.cos(row) * Math.sin(col) + 0.0001 * row * Math.cos(3 * col);
  const after = tensorOf(
    [side, side],
    (index) => Math.sin(index * index) + update(Math.floor(index / side), index % side),
  );
  const tensors: Parameters<typeof compare>[1] = {
    w: [before, after],
    same: [before, before],
    added: [undefined, tensorOf([3, 5], (index) => index)],
  };
  await compare(workbench, tensors, { node: 'w', view: 'spectrum' });
  await expect(page.locator('.plot')).toContainText(/Rank 2 holds .* drop to the rounding floor of F32/);

  await heatmap.go({ view: 'signal', cell: '3,4' });
  await expect(page.getByRole('img', { name: 'A and B' })).toBeVisible();
  const rising = Array.from({ length: side }, (_, col) => update(3, col)).filter((change) => change > 0);
  const stems = page.getByRole('img', { name: 'Delta plot' }).locator('.change-up .chart-line');
  await expect.poll(async () => (await stems.getAttribute('d'))?.match(/M/g)?.length).toBe(rising.length);

  await heatmap.go({ view: 'distribution' });
  await expect(page.getByRole('img', { name: 'Histogram', exact: true })).toContainText('Δ = B − A');
  await heatmap.go({ node: 'same' });
  await expect(page.locator('.plot')).toContainText('Nothing changed');

  await heatmap.go({ node: 'added', view: 'heatmap', cell: '' });
  await expect(page.locator('.stage')).toContainText('Only B has this tensor');
  await page.getByRole('button', { name: 'Show B: F32 3 × 5' }).click();
  await heatmap.settle();
  await expect(heatmap.legend.locator('.heatmap-caption')).toHaveText('Value');
});

test('A, B and Δ of a remote tensor are drawn from one download', async ({ page, workbench, heatmap }) => {
  const fileOf = (name: string, value: number) =>
    writeSafetensors(join(workbench.folder, name), { w: tensorOf([512, 1024], () => value) });
  const hub = new StandInHub(readFileSync(fileOf('upload', 3)));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  try {
    const place = { node: 'w', view: 'heatmap', shading: 'diff' };
    await workbench.open(`${fileOf('a.safetensors', 1)} .. ${StandInHub.repository}`, place);
    await heatmap.settle();
    await expect(heatmap.root.getByRole('alert')).toHaveCount(0);
    await heatmap.plot.nth(1).hover();
    await expect(page.locator('.status-cursor')).toContainText('A 1 B 3 Δ +2');
    // The tensor has 2 MiB, and the rest allows for reading the header.
    expect(hub.sent).toBeLessThan(3 * 2 ** 20);
  } finally {
    hub.close();
  }
});
