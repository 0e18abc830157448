import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import type { Workbench } from './fixture';
import { Gate } from './gate';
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

test.use({ viewport: { width: 1100, height: 700 }, reducedMotion: 'reduce' });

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
  await expect(page.locator('.inspector')).toContainText('.conflicts()');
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

test('each tool adds its node to a set of layers, however soon Enter comes', async ({
  frame,
  page,
  space,
  workbench,
}) => {
  const level = (value: number) => tensorOf([2, 2], () => value);
  const tensors = {
    'layers.0.up': tensorOf([2, 2], (index) => [Number.NaN, 1, 2, -8][index] ?? 0),
    'layers.1.up': level(100),
    'layers.2.up': level(1),
  };
  const path = writeSafetensors(join(workbench.folder, 'model.safetensors'), tensors);
  const mix = { op: 'scale', of: ['base'], params: { factor: 1 } };
  await space.open(recipeFile(workbench, mix, path), 'morph', { node: '/layer/0', selected: '/layer/0;/layer/2' });
  const use = async (key: string, title: string, keys: string, afterEnter = () => {}) => {
    await page.keyboard.press(key);
    const card = page.getByRole('form', { name: title });
    await expect(card.locator('input, select').first()).toBeFocused();
    for (const each of [...keys.split(' '), 'Enter']) {
      await page.keyboard.press(each);
    }
    afterEnter();
    await expect(card).toBeHidden();
  };
  // The engine words the scope of a set, and is held up here until Enter has been pressed.
  const entered = new Gate();
  await page.route('**/set/summary', (route) => entered.opened.then(() => route.continue()));
  await use('Shift+N', 'Replace non-finite', '4', entered.open);
  await page.unrouteAll({ behavior: 'wait' });
  await use('s', 'Scale', '2');
  await use('d', 'Prune', '. 5');
  await use('Shift+C', 'Clamp', '- 4 Tab 4');
  await use('e', 'Low rank', '1');
  await use('g', 'Interpolate', 'Tab . 2');
  await expect(boxesOf(page)).toHaveText([
    /^mix/,
    /value4/,
    /factor2/,
    /density0\.5/,
    /min−4max4/,
    /rank1/,
    /low_rank0\.8base0\.2/,
  ]);

  // Layer 0 is [[4, 0], [0, -4]] before its rank is halved, and layer 1 is untouched.
  await page.keyboard.press('Control+z');
  await page.keyboard.press('Control+z');
  await frame.search('layers.0.up');
  await expect(frame.figure('min')).toHaveText('-4');
  await expect(frame.figure('max')).toHaveText('4');
  await expect(frame.figure('zero_count')).toHaveText('2');
  await frame.search('layers.1.up');
  await expect(frame.figure('min')).toHaveText('100');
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
