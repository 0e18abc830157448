import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Workbench } from './fixture';
import { StandInHub } from './hub';
import { tensorOf, writeSafetensors } from './safetensors';
import { expect, type SpacePage, test } from './space-page';

/** The picture's height from one rail to the other. */
const HEIGHT = 24;
const GRADIENT = {
  op: 'linear',
  of: [
    { from: 'base', params: { weight: [0.9, 0] } },
    { from: 'tuned', params: { weight: [0.1, 1] } },
  ],
};

function recipeFile(workbench: Workbench, mix: object, base = 'demo:base', tuned = 'demo:tuned'): string {
  const inputs = { base: { model: base }, tuned: { model: tuned }, q4: { model: 'demo:q4' } };
  const used = Object.entries(inputs).filter(([name]) => JSON.stringify(mix).includes(`"${name}"`));
  const recipe = {
    format: 'tmorph-recipe',
    version: 1,
    inputs: Object.fromEntries(used),
    nodes: { mix },
    result: 'mix',
  };
  const path = join(workbench.folder, 'recipe.json');
  writeFileSync(path, JSON.stringify(recipe));
  return path;
}

async function positionOf(space: SpacePage, address: string): Promise<number> {
  const bead = await space.solid(`bead ${address}`);
  return bead ? (bead.min.y + bead.max.y) / 2 / HEIGHT : Number.NaN;
}

function boxesOf(page: Page) {
  return page.getByRole('listbox', { name: 'Nodes' }).locator('.node');
}

test('a morph opens between its rails, explains a bead, and opens what is picked', async ({
  page,
  space,
  workbench,
}) => {
  await workbench.open(recipeFile(workbench, GRADIENT));
  await expect(page.getByRole('status', { name: 'Standing' })).toHaveText('Exact');
  await space.idle();
  expect(await positionOf(space, '/layer/1/moe')).toBeCloseTo(0.4, 2);
  expect(await positionOf(space, '/layer/2/attn')).toBeCloseTo(0.7, 2);
  // The demo's fine-tune leaves its first layer as it was.
  expect(await space.solid('bead /layer/0/attn')).toBeUndefined();

  await space.hover('bead /layer/1/moe');
  await expect(space.readout).toContainText('0.40 of the way from base to tuned');
  await expect(space.readout).toContainText('The weights’ signs conflict in');

  await space.click('bead /layer/1/moe');
  await space.click('bead /layer/1/attn/q/weight');
  await expect(page.locator('.inspector-title')).toContainText('layer.1.attn.q_proj.weight');
  await expect(page.locator('[data-figure="morph.position"] dd')).toHaveText(/^0\.(4|399)/);
  await page.getByRole('button', { name: 'Show the conflicts' }).click();
  await expect(page.locator('.inspector-title')).toContainText('.conflicts()');
  await expect(space.picture).toBeHidden();
});

test('drags of a bead make one node that undo takes away, and the camera stays', async ({ page, space, workbench }) => {
  await space.open(recipeFile(workbench, GRADIENT), 'morph');
  await space.press('ArrowLeft', 'y');
  const landmark = await space.project({ x: 0, y: 0, z: 0 });
  const dragHalfWay = async (y: number): Promise<void> => {
    const { min, max } = (await space.solid('bead /layer/1/moe')) ?? { min: { x: 0, y: 0 }, max: { x: 0, y: 0 } };
    const middle = { x: (min.x + max.x) / 2, y: (min.y + max.y) / 2, z: 0 };
    const [from, to] = [await space.project(middle), await space.project({ ...middle, y })];
    const grip = await space.placeOf('bead /layer/1/moe');
    await space.drag(
      [0, 0.25, 0.5].map((share) => ({ x: grip.x + share * (to.x - from.x), y: grip.y + share * (to.y - from.y) })),
    );
  };

  await dragHalfWay(HEIGHT);
  await expect.poll(() => positionOf(space, '/layer/1/moe')).toBeCloseTo(0.7, 1);
  await space.idle();
  await dragHalfWay(0);
  await expect.poll(() => positionOf(space, '/layer/1/moe')).toBeCloseTo(0.35, 1);
  await expect(boxesOf(page)).toHaveCount(2);
  expect(await positionOf(space, '/layer/1/attn')).toBeCloseTo(0.4, 2);
  expect(await space.project({ x: 0, y: 0, z: 0 })).toEqual(landmark);

  await page.keyboard.press('Control+z');
  await expect.poll(() => positionOf(space, '/layer/1/moe')).toBeCloseTo(0.7, 1);
  await page.keyboard.press('Control+z');
  await expect(boxesOf(page)).toHaveCount(1);
});

test('edits take the selection, down to a region, and exist only in this view', async ({ page, space, workbench }) => {
  await space.open(recipeFile(workbench, GRADIENT), 'morph', {
    node: 'layer.1.attn.q_proj.weight',
    region: '0,2,5,3,4',
  });
  await page.keyboard.press('z');
  await expect(page.getByRole('form', { name: 'Set values' })).toContainText(
    'model["layer.1.attn.q_proj.weight"][2:5, 5:9]',
  );
  await page.keyboard.type('7\n');
  await expect(page.locator('[data-region-figure="min"] td')).toHaveText(['7', /^-0\./]);

  await space.click('column /layer/2');
  await page.keyboard.press('r');
  await expect(page.getByRole('form', { name: 'Revert' })).toContainText('model["layer.2"]');
  await page.keyboard.press('Enter');
  await expect(page.locator('[data-figure="morph.moved"] dd')).toHaveText(/^(≈ )?0%$/);
  await expect(boxesOf(page)).toHaveCount(3);

  await space.show('Architecture');
  await space.press('z', 'y');
  await expect(page.getByRole('form', { name: 'Set values' })).toBeHidden();
  await space.show('Morph');
  await expect(page.getByRole('form', { name: 'Set values' })).toBeHidden();
});

test('three parents show their task vectors’ conflict', async ({ page, space, workbench }) => {
  const mix = { op: 'task_arithmetic', base: 'base', of: ['tuned', 'q4'], params: { weight: 0.25 } };
  await space.open(recipeFile(workbench, mix), 'morph');
  const headline = page.getByRole('note', { name: 'The whole morph' });
  await expect(headline).toContainText('0.50 base + 0.25 tuned + 0.25 q4');
  await expect(headline).toContainText('The task vectors’ signs conflict in');
});

test('a stack says where each layer comes from, and cannot be interpolated', async ({ page, space, workbench }) => {
  const of = [
    { from: 'base', layers: [0, 3] },
    { from: 'tuned', layers: [1, 4] },
  ];
  await space.open(recipeFile(workbench, { op: 'stack', of }), 'morph');
  await space.hover('bead /layer/3/moe');
  await expect(space.readout).toContainText('From tuned, layer 1, unchanged');
  await expect(page.getByRole('button', { name: 'Interpolate' })).toBeDisabled();
});

test('a remote parent is downloaded only once its size is accepted', async ({ page, space, workbench }) => {
  const write = (name: string, value: number) =>
    writeSafetensors(join(workbench.folder, name), { w: tensorOf([512, 1024], () => value) });
  const hub = new StandInHub(readFileSync(write('upload', -1)));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  try {
    const mix = { op: 'linear', of: ['base', 'tuned'], params: { weight: 1 } };
    await space.open(recipeFile(workbench, mix, write('local', 3), StandInHub.repository), 'morph');
    const standing = page.getByRole('status', { name: 'Standing' });
    await expect(standing).toContainText(/a download of (1\.9|2\.0) MiB/);
    expect(hub.sent).toBeLessThan(2 ** 20);
    await standing.getByRole('button', { name: 'Measure' }).click();
    await expect(page.getByRole('note', { name: 'The whole morph' })).toContainText('conflict in 100% of the values');
  } finally {
    hub.close();
  }
});
