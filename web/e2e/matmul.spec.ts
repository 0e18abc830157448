import { join } from 'node:path';
import type { Face } from '../src/api/types';
import { QueryPage } from './query-page';
import { tensorOf, writeSafetensors } from './safetensors';
import { expect, type SpacePage, test } from './space-page';

/** The lines of cells along which the accent is drawn, for each row or each column of a face. */
async function litLines(space: SpacePage, face: Face, axis: 'rows' | 'cols'): Promise<number[]> {
  const lit = [];
  for (let line = 0; line < face[axis]; line++) {
    // A lit line is outlined, so look at both its sides, near the end that no label covers.
    const sides = [line - 0.5, line + 0.5].map((side) =>
      axis === 'rows' ? space.cellOn(face, side, 0) : space.cellOn(face, 0, side),
    );
    const accents = await Promise.all(sides.map(async (side) => space.hasAccentAt(await side)));
    if (accents.every(Boolean)) {
      lit.push(line);
    }
  }
  return lit;
}

test('picking a value of a product lights its row and column, and shows their sum', async ({
  space,
  page,
  workbench,
}) => {
  const model = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    a: tensorOf([5, 3], (index) => index + 1),
    b: tensorOf([3, 6], (index) => index - 8),
  });
  await workbench.open(model);
  const queries = new QueryPage(page);
  await queries.run('model["a"] @ model["b"]');
  await queries.entry.getByRole('button', { name: 'MatMul' }).click();
  await space.idle();
  const faceOf = async (side: string) => (await space.solid(`0/${side}`))?.face as Face;
  const [left, right, result] = [await faceOf('left'), await faceOf('right'), await faceOf('result')];
  const sum = page.getByRole('region', { name: 'Sum' });

  // Row 3 of a is 10, 11, 12, and column 4 of b is −4, 2, 8.
  await space.click(await space.cellOn(result, 3, 4));
  await expect(sum.locator('output')).toHaveText('78');
  await expect(sum.locator('tbody td')).toHaveText('2 12 8 96 0 10 −4 −40 1 11 2 22'.split(' '));
  await expect(page).toHaveURL(/cell=3(,|%2C)4/);
  await space.idle();
  expect(await litLines(space, left, 'rows')).toEqual([3]);
  expect(await litLines(space, right, 'cols')).toEqual([4]);

  await test.step('a click on a factor changes only its own line, and the URL keeps both', async () => {
    await space.click(await space.cellOn(left, 1, 1));
    await expect(sum.locator('output')).toHaveText('42');
    expect(await litLines(space, left, 'rows')).toEqual([1]);
    await expect(page).toHaveURL(/sum=0(,|%2C)1(,|%2C)4/);
    await page.reload();
    await expect(sum.locator('output')).toHaveText('42');
  });
});

test('a layer’s products are grouped by head', async ({ space, page }) => {
  await space.open('demo:base', 'matmul', { node: '/layer/1/attn', products: 'qk', sum: '7,11,5' });
  expect((await space.solids()).filter(({ label }) => label === 'W_qk')).toHaveLength(10);
  const sum = page.getByRole('region', { name: 'Sum' });
  await expect(sum.getByRole('heading')).toHaveText('W_qk, head 7, kv 1');
  // NumPy's value, from testdata/reference/products-demo.json.
  await expect(sum.locator('output')).toHaveText(/^-0\.026518/);

  await space.press('Shift+P');
  await space.click('7/result');
  await expect(page.getByRole('region', { name: 'Probes' })).toContainText('RMS');
});

test('the planes of a cube turn to signed values together, as they share a legend', async ({ space, page }) => {
  // At this size, only the result has cells that can be made out.
  await page.setViewportSize({ width: 1440, height: 900 });
  await space.open('demo:base', 'matmul', { node: '/layer/0/attn/q/weight' });
  const areSigned = new Set<boolean>();
  for (const [side, name] of Object.entries({ left: 'of X', right: 'q_proj', result: 'of Q' })) {
    await space.hover(`0/${side}`);
    await expect(page.locator('.faces-range')).toContainText(name);
    areSigned.add(/^(Value|Mean)/.test(await page.locator('.faces-caption').innerText()));
  }
  expect(areSigned.size).toBe(1);
});
