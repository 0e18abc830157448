import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { overlap } from '../src/space/geometry';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { expect, test } from './space-page';

test('the first sight names the layers and their blocks, and opens as the camera nears', async ({ page, space }) => {
  await space.open('demo:base', 'architecture');
  const solids = await space.solids();
  const labelled = solids.filter(({ isLabelled }) => isLabelled).map(({ label }) => label);
  expect(labelled).toEqual(expect.arrayContaining(['embed', 'layer 0', 'layer 3', 'attn', 'moe', 'q', 'tied head']));
  const texts = await space.texts();
  expect(texts.filter((text) => texts.some((other) => other !== text && overlap(text, other)))).toEqual([]);
  await expect(page.locator('.architecture-key')).toContainText('8 experts');

  await test.step('a slab is picked by its address', async () => {
    const hit = await space.hitAt(await space.placeOf('/layer/2/attn/o/weight'));
    expect(hit?.address).toBe('/layer/2/attn/o/weight');
  });

  await test.step('a selected layer keeps its name in its own frame, clear of the one in front', async () => {
    await page.getByRole('treeitem', { name: 'layer 0' }).click();
    await expect.poll(() => space.emphasisOf('/layer/0')).toBe('selected');
    await space.idle();
    const name = await space.ask(
      (stage) => stage.picture.value?.claims.taken.find(({ owner }) => owner?.solid.address === '/layer/0')?.rect,
      undefined,
    );
    const { top = 0, bottom = 0 } = (await space.solid('/layer/0'))?.rect ?? {};
    expect(name?.bottom).toBeLessThan((top + bottom) / 2);
  });

  await test.step('far away, a layer is one box', async () => {
    await space.zoom('/layer/2/attn/o/weight', -5);
    expect((await space.solid('/layer/2'))?.isOpen).toBe(false);
    expect(await space.solid('/layer/2/attn')).toBeUndefined();
  });

  await test.step('the layers can lie in one line', async () => {
    const backOf = async (layer: string) => (await space.solid(layer))?.min.z;
    expect(await backOf('/layer/3')).toBeGreaterThan((await backOf('/layer/0')) ?? Number.NaN);
    await page.getByRole('button', { name: 'One line' }).click();
    await expect(page).toHaveURL(/layers=line/);
    await space.idle();
    expect(await backOf('/layer/3')).toBeCloseTo((await backOf('/layer/0')) ?? Number.NaN);
  });
});

test('an unknown model is laid out in the order of its names, and says so', async ({ page, space, workbench }) => {
  const names = ['conv1', 'layer1.0.conv1', 'layer1.0.conv2', 'layer2.0.conv1', 'layer2.0.conv2', 'fc'];
  const tensors: Record<string, TestTensor> = {};
  for (const name of names) {
    tensors[`${name}.weight`] = tensorOf([16, 8, 3, 3], Math.sin);
  }
  await space.open(writeSafetensors(join(workbench.folder, 'model.safetensors'), tensors), 'architecture');
  await expect(page.locator('.architecture-key')).toContainText('Order guessed');
  const slabs = (await space.solids()).filter(({ face }) => face).sort((a, b) => a.rect.left - b.rect.left);
  const found = slabs.map(({ address }) => address.slice(1).replace('/layer/', '/').replaceAll('/', '.'));
  expect(found).toEqual(names.map((name) => `${name}.weight`));
  expect(slabs.every(({ isLabelled }) => isLabelled)).toBe(true);
});

test('an ONNX model opens to its operators, and their weights are picked', async ({ page, space, workbench }) => {
  const exported = new URL('../../internal/format/onnx/testdata/exports/bert.traced.onnx.gz', import.meta.url);
  const model = join(workbench.folder, 'model.onnx');
  writeFileSync(model, gunzipSync(readFileSync(exported)));
  const labels = async () => (await space.solids()).filter(({ isLabelled }) => isLabelled).map(({ label }) => label);
  await space.open(model, 'architecture', { node: '/layer/0/attn/q' });
  await space.press('f', '-', '-');
  expect(await labels()).toEqual(expect.arrayContaining(['MatMul', 'Add']));

  const key = '/layer/0/attn/k/weight';
  await space.click(key);
  await expect.poll(() => space.emphasisOf(key)).toBe('selected');
  await expect(page.getByRole('treeitem', { selected: true })).toHaveAttribute('aria-label', 'weight');

  await page.getByRole('button', { name: 'Modules', exact: true }).click();
  await expect(page.locator('.architecture-key')).toContainText('To scale');
  await space.idle();
  expect(await labels()).not.toContain('MatMul');
  expect(await space.emphasisOf(key)).toBe('selected');
});

test('stride markers and shape labels lie on the tensors', async ({ space, page }) => {
  await page.addInitScript(() => {
    const written = new Set<string>();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (...args) {
      written.add(args[0]);
      fillText.apply(this, args);
    };
    Object.assign(window, { written });
  });
  const place = { node: '/layer/0/attn/k/weight', faces: 'off', overlays: 'shape,strides,-labels' };
  await space.open('demo:base', 'architecture', place);
  await page.keyboard.press('f');
  await expect
    .poll(() => page.evaluate(() => [...Reflect.get(window, 'written')]))
    .toEqual(expect.arrayContaining(['32 × 160', 'own (160, 1)']));
  await expect(page.getByRole('region', { name: 'Shape and strides' })).toContainText(
    '32 × 160 · BF16 · Stored on its own',
  );
});
