import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { StandInHub } from './hub';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { expect, type SpacePage, test } from './space-page';
import { expectParam } from './url';

const [EXPERTS, WIDTH, NEURONS] = [12, 32, 12];

/** Seeded bytes, enough for every matrix. */
const NOISE = createHash('shake128', { outputLength: 200 * WIDTH * NEURONS }).digest();

function noise(seed: number, index: number): number {
  return NOISE.readInt8(seed * WIDTH * NEURONS + index) / 1024;
}

/** In layer 1, expert 9 is nearly expert 2, and expert 7 is expert 4 with its hidden units reversed. */
function weightOf(layer: number, expert: number, role: number, neuron: number, channel: number): number {
  const own = (of: number, unit: number) => noise(100 * layer + 3 * of + role, unit * WIDTH + channel);
  if (layer === 1 && expert === 9) {
    return own(2, neuron) + 0.02 * own(9, neuron);
  }
  return layer === 1 && expert === 7 ? own(4, NEURONS - 1 - neuron) : own(expert, neuron);
}

function writeMixture(folder: string, storage: 'apart' | 'stacked'): string {
  // The embedding keeps the experts out of the bytes that come with a remote header.
  const tensors: Record<string, TestTensor> = { 'model.embed_tokens.weight': tensorOf([8192, WIDTH], Math.sin) };
  const size = WIDTH * NEURONS;
  for (const layer of [0, 1]) {
    const name = `model.layers.${layer}.mlp.experts`;
    const reading = (expert: number, role: number, at: number) =>
      weightOf(layer, expert, role, Math.floor(at / WIDTH), at % WIDTH);
    const writing = (expert: number, at: number) => weightOf(layer, expert, 2, at % NEURONS, Math.floor(at / NEURONS));
    if (storage === 'stacked') {
      tensors[`${name}.gate_up_proj`] = tensorOf([EXPERTS, 2 * NEURONS, WIDTH], (at) =>
        reading(Math.floor(at / size / 2), Math.floor(at / size) % 2, at % size),
      );
      tensors[`${name}.down_proj`] = tensorOf([EXPERTS, WIDTH, NEURONS], (at) =>
        writing(Math.floor(at / size), at % size),
      );
      continue;
    }
    for (let expert = 0; expert < EXPERTS; expert++) {
      tensors[`${name}.${expert}.gate_proj.weight`] = tensorOf([NEURONS, WIDTH], (at) => reading(expert, 0, at));
      tensors[`${name}.${expert}.up_proj.weight`] = tensorOf([NEURONS, WIDTH], (at) => reading(expert, 1, at));
      tensors[`${name}.${expert}.down_proj.weight`] = tensorOf([WIDTH, NEURONS], (at) => writing(expert, at));
    }
  }
  const config = { model_type: 'qwen3_moe', hidden_size: WIDTH, num_experts: EXPERTS, moe_intermediate_size: NEURONS };
  writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
  return writeSafetensors(join(folder, 'model.safetensors'), tensors);
}

function rowsOf(page: Page, list: string): Locator {
  return page.getByRole('region', { name: list, exact: true }).locator('.galaxy-rows').getByRole('button');
}

/** The expert that is drawn nearest to each, by their numbers. */
async function neighbours(space: SpacePage): Promise<Record<string, string | undefined>> {
  const solids = await space.solids();
  const entries = solids.map(({ id, min }) => {
    const others = solids.map((other) => ({
      id: other.id,
      apart: Math.hypot(other.min.x - min.x, other.min.y - min.y, other.min.z - min.z),
    }));
    return [id, others.sort((a, b) => a.apart - b.apart)[1]?.id];
  });
  return Object.fromEntries(entries);
}

async function expectMarked(space: SpacePage, emphasis: string, experts: number[]): Promise<void> {
  const marked = async () => (await space.solids()).filter((solid) => solid.emphasis === emphasis);
  await expect.poll(async () => (await marked()).map(({ id }) => Number(id)).sort((a, b) => a - b)).toEqual(experts);
}

test('planted copies are neighbours, and the selection is shared', async ({ page, workbench, space, frame }) => {
  await space.open(writeMixture(workbench.folder, 'apart'), 'galaxy');
  await page.getByRole('button', { name: 'Compare all' }).click();
  await expect(rowsOf(page, 'Layers')).toHaveText([/^layer 11\.000/, /^layer 00\.\d+/]);
  await rowsOf(page, 'Layers').first().click();
  const pairs = rowsOf(page, 'Nearest pairs');
  await expect(pairs.nth(0)).toHaveText('4 and 71.000');
  await expect(pairs.nth(1)).toHaveText(/^2 and 90\.9\d\d/);
  await expect(page.getByRole('note', { name: 'Distortion' })).toContainText(/off by about \d+% \(stress 0\.\d\d\)/);
  await space.idle();
  expect(await neighbours(space)).toMatchObject({ 2: '9', 9: '2', 4: '7', 7: '4' });

  await space.click('10');
  await frame.expectAt('layer 1', 'moe', 'expert 10');
  await expect(frame.row('expert 10')).toHaveAttribute('aria-selected', 'true');
  await frame.row('expert 3').click();
  await expectMarked(space, 'selected', [3]);

  await page.getByRole('button', { name: 'Weights', exact: true }).click();
  await expect(pairs.nth(0)).toHaveText('2 and 91.000');
  await expect(pairs.nth(1)).toHaveText(/0\.[01]\d\d$/);
  await pairs.first().click();
  await expectParam(page, 'selected', '/layer/1/moe/expert/2;/layer/1/moe/expert/9');
  await expect(pairs.first()).toHaveAttribute('aria-pressed', 'true');
  await expectMarked(space, 'selected', [2, 9]);
  await space.show('Architecture');
  expect(await space.emphasisOf('/layer/1/moe/expert/9')).toBe('selected');
});

test('the experts of a stack are placed, picked, linked and filtered alike', async ({ page, workbench, space }) => {
  const place = { experts: '/layer/1', filter: 'layer.index == 0', expertColor: 'rms' };
  await space.open(writeMixture(workbench.folder, 'stacked'), 'galaxy', place);
  await expect(rowsOf(page, 'Nearest pairs').first()).toHaveText('4 and 71.000');
  await expect.poll(async () => (await space.solids()).filter(({ figure }) => figure?.id === 'rms').length).toBe(12);
  await expectMarked(space, 'dimmed', [...Array(EXPERTS).keys()]);
  expect(await neighbours(space)).toMatchObject({ 2: '9', 9: '2', 4: '7', 7: '4' });

  await space.click('10');
  const parts = (layers: string) =>
    ['gate', 'up', 'down'].map((role) => `/layer/${layers}/moe/expert/10/${role}/weight`);
  await expectParam(page, 'selected', parts('1').join(';'));
  await expectMarked(space, 'selected', [10]);
  await space.press('Shift+K');
  await expectParam(page, 'selected', parts('0..1').join(';'));

  await space.press('Shift+X');
  const { width = 0, height = 0 } = (await space.picture.boundingBox()) ?? {};
  await page.getByLabel('Layer', { exact: true }).selectOption('/layer/0');
  await expectMarked(space, 'dimmed', []);
  await space.idle();
  await space.drag([
    { x: 2, y: height - 2 },
    { x: width - 2, y: 2 },
  ]);
  await expectParam(page, 'node', '/layer/0');
});

test('remote experts wait for the user, and are placed once all layers are compared', async ({
  page,
  workbench,
  space,
}) => {
  const hub = new StandInHub(readFileSync(writeMixture(workbench.folder, 'apart')));
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await space.open(StandInHub.repository, 'galaxy', { experts: '/layer/1' });
    await expect(page.getByText(/^This takes a download of 54 KiB/)).toBeVisible();
    expect(await space.solids()).toHaveLength(EXPERTS);
    await page.getByRole('button', { name: 'Compare all' }).click();
    await expect(rowsOf(page, 'Nearest pairs').first()).toHaveText('4 and 71.000');
  } finally {
    hub.close();
  }
});

test('the MoE workspace opens the Galaxy, which says that a model has no experts', async ({ page, workbench }) => {
  const tensors = { 'model.layers.0.mlp.up_proj.weight': tensorOf([4, 4], Math.sin) };
  await workbench.open(writeSafetensors(join(workbench.folder, 'model.safetensors'), tensors));
  await page.getByRole('button', { name: 'MoE', exact: true }).click();
  await expect(page.getByText('No experts are recognised in this model')).toBeVisible();
});

test('a comparison can be cancelled and run again, and its experts are taken by the lasso', async ({ page, space }) => {
  const isComparison = (url: URL) => url.pathname.endsWith('/experts/galaxy');
  await space.open('demo:base', 'galaxy');
  await page.route(isComparison, () => {}, { times: 1 });
  await page.getByRole('button', { name: 'Weights', exact: true }).click();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByText('It was cancelled.')).toBeVisible();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await expect(rowsOf(page, 'Nearest pairs')).toHaveCount(8);

  await space.press('Shift+Z');
  const { left = 0, top = 0, right = 0, bottom = 0 } = (await space.solid('5'))?.rect ?? {};
  await space.drag([
    { x: left, y: top },
    { x: right, y: top },
    { x: right, y: bottom },
    { x: left, y: bottom },
  ]);
  await expectMarked(space, 'selected', [5]);
});
