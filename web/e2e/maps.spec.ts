import { join } from 'node:path';
import type { Workbench } from './fixture';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { type Drawn, expect, type SpacePage, test } from './space-page';

const HOT = '/layer/4/mlp/down/weight';
const COLD = '/layer/1/attn/q/weight';
const USUAL = '/layer/2/mlp/down/weight';

/** Of 1,536 parameters, the embedding and the six `q` have a quarter each. Every RMS is 1, but for two. */
function plantedModel({ folder }: Workbench): string {
  const ofSize = (shape: number[], size: number) => tensorOf(shape, (index) => (index % 2 ? size : -size));
  const tensors: Record<string, TestTensor> = { 'model.embed_tokens.weight': ofSize([48, 8], 1) };
  for (let layer = 0; layer < 6; layer++) {
    tensors[`model.layers.${layer}.self_attn.q_proj.weight`] = ofSize([8, 8], layer === 1 ? 0.25 : 1);
    tensors[`model.layers.${layer}.mlp.down_proj.weight`] = ofSize([8, 16], layer === 4 ? 8 : 1);
  }
  return writeSafetensors(join(folder, 'model.safetensors'), tensors);
}

async function drawn(space: SpacePage, address: string): Promise<Drawn> {
  const solid = await space.solid(address);
  if (!solid) {
    throw new Error(`${address} is not drawn`);
  }
  return solid;
}

async function colorOfTop(space: SpacePage, address: string): Promise<{ red: number; green: number; blue: number }> {
  const { min, max } = await drawn(space, address);
  // Off the middle, from which a line may rise to its name.
  const pixel = await space.project({ x: (min.x + 3 * max.x) / 4, y: max.y, z: (min.z + max.z) / 2 });
  const [red = 0, green = 0, blue = 0] = await space.colorAt(pixel);
  return { red, green, blue };
}

test('the Layer Stack shows, names and picks what stands out', async ({ page, workbench, space }) => {
  await space.open(plantedModel(workbench), 'layerstack');
  const standouts = page.getByRole('region', { name: 'Standouts' }).getByRole('button');
  await expect(standouts).toHaveText([/mlp\.down×8layer 4 · 8outlier/, /attn\.q÷4layer 1 · 0\.25outlier/]);
  await expect(space.root.locator('.gauge-tick')).toHaveText(['÷8', 'median', '×8']);
  await expect.poll(async () => (await space.solids()).filter(({ figure }) => figure).length).toBe(12);
  await space.idle();

  const [hot, cold, usual] = [
    await colorOfTop(space, HOT),
    await colorOfTop(space, COLD),
    await colorOfTop(space, USUAL),
  ];
  expect(hot.red - hot.blue).toBeGreaterThan(100);
  expect(cold.blue - cold.red).toBeGreaterThan(80);
  expect(Math.abs(usual.red - usual.blue)).toBeLessThan(20);

  await space.click(COLD);
  await expect(standouts.nth(1)).toHaveAttribute('aria-pressed', 'true');
  await expect(space.readout).toContainText('÷4 against a median of 1');
  await expect(page.locator('.inspector')).toContainText(/stack\s0, layer\s1, block\s5, role\s13, tensor\s0/);
  await space.press('o');
  await expect.poll(() => space.emphasisOf(HOT)).toBe('selected');

  await page.getByRole('combobox', { name: 'Figure' }).selectOption('spectral_norm');
  await page.getByRole('button', { name: 'Absolute' }).click();
  await expect(space.root).toContainText('Analysing 12 tensors takes');
  await space.root.getByRole('button', { name: 'Run' }).click();
  // Each matrix has rank 1, so its spectral norm is its L2 norm: 8 √128.
  await expect.poll(async () => (await space.solid(HOT))?.figure?.text).toBe('Spectral norm 90.51');
});

test('the Parameter Map gives areas by size, and colours and heights by figures', async ({
  page,
  workbench,
  space,
}) => {
  await space.open(plantedModel(workbench), 'parametermap', { grouping: 'role', colorBy: 'rms', heightBy: 'absmax' });
  const shares = page.getByRole('region', { name: 'Shares' }).getByRole('button');
  await expect(shares).toHaveText(['mlp.down50%768', 'embed.token25%384', 'attn.q25%384']);
  await expect.poll(async () => (await space.solid(HOT))?.figure?.text).toBe('RMS 8 · Abs max 8');
  await expect.poll(async () => (await space.solids()).every(({ figure }) => figure)).toBe(true);
  await space.idle();

  const areaOf = ({ min, max }: Drawn) => (max.x - min.x) * (max.z - min.z);
  const [hot, usual, cold] = [await drawn(space, HOT), await drawn(space, USUAL), await drawn(space, COLD)];
  expect(areaOf(hot) / areaOf(cold)).toBeCloseTo(2, 0);
  expect(hot.max.y).toBeGreaterThan(2 * usual.max.y);
  const [yellow, purple] = [await colorOfTop(space, HOT), await colorOfTop(space, COLD)];
  expect(yellow.green - yellow.blue).toBeGreaterThan(120);
  expect(purple.blue - purple.green).toBeGreaterThan(40);

  await shares.filter({ hasText: 'attn.q' }).click();
  await expect.poll(() => space.emphasisOf(COLD)).toBe('selected');
  expect(await space.emphasisOf(HOT)).toBe('plain');

  await space.click(HOT);
  await page.getByRole('button', { name: 'Tree' }).click();
  await expect(shares).toHaveText(['6 layers75%1.15K', 'embed.token25%384']);
  await expect.poll(() => space.emphasisOf(HOT)).toBe('selected');
});
