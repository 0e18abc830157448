import type { Face } from '../src/api/types';
import { expect, test } from './space-page';
import { hashOf } from './url';

test('a run is followed through its pass, its tokens and its steps', async ({ space, page, workbench }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await workbench.open('demo:run', { only: '3' });
  const panel = page.locator('.run-panel');
  await expect(panel).toContainText('over demo:tuned');
  await space.idle();

  // A bar opens its layer.
  const bar = (await space.solids()).find(({ id, label }) => id.endsWith('/bar') && label === 'layer 2');
  const { left = 0, top = 0, right = 0, bottom = 0 } = bar?.rect ?? {};
  await space.picture.click({ position: { x: (left + right) / 2, y: (top + bottom) / 2 } });
  await expect.poll(async () => (await space.solid('open'))?.label).toBe('layer 2');
  await space.idle();

  // A value of Q selects its capture and its token, and its terms add up to what PyTorch got.
  const queries = (await space.solid('0/result'))?.face as Face;
  await space.picture.click({ position: await space.cellOn(queries, 6, 80) });
  const sum = page.getByRole('region', { name: 'Sum' });
  await expect(sum).toContainText('The model got');
  const [summed, captured] = await Promise.all(
    ['.sum-value', 'p strong'].map(async (part) => Number(await sum.locator(part).textContent())),
  );
  expect(Math.abs(Number(summed) / Number(captured) - 1)).toBeLessThan(0.01);
  await expect(page).toHaveURL(/node=\/layer\/2\/attn\/q\/output/);
  const tokens = panel.getByRole('option');
  await expect(tokens.nth(6)).toHaveAttribute('aria-selected', 'true');
  await panel.getByRole('listbox').press('ArrowLeft');
  await expect(sum.getByRole('spinbutton', { name: 'i' })).toHaveValue('5');

  // The step before has one token of its own. The selection and the camera stay.
  await page.keyboard.press('+');
  await expect(page).toHaveURL(/eye=/);
  const eye = () => hashOf(page).eye;
  const before = eye();
  await page.keyboard.press('{');
  await expect(page).toHaveURL(/demo:run@3&node=\/layer\/2\/attn\/q\/output/);
  const rowsOfQueries = () =>
    space.ask((stage) => stage.contentsOf('open')?.solids.find(({ id }) => id === '0/result')?.face?.rows, undefined);
  await expect.poll(rowsOfQueries).toBe(1);
  await expect(tokens.and(page.locator(':not(.cached)'))).toHaveCount(1);
  expect(eye()).toBe(before);

  await panel.getByRole('button', { name: 'Play' }).click();
  await expect(panel.getByRole('slider', { name: 'Step' })).toHaveValue('4');

  // Weights that did not run are refused where they were typed.
  await panel.getByRole('button', { name: 'Change…' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox').fill(workbench.folder);
  await dialog.getByRole('button', { name: 'Open' }).click();
  await expect(dialog.getByRole('alert')).toBeVisible();
  await expect(page).toHaveURL(/model=demo:tuned%2Bdemo:run/);
});
