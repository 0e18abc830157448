import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, writeLayered } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';

test('a demo opens from the start page, and Back returns there', async ({ workbench, frame, page }) => {
  await workbench.open();
  await page.getByRole('region', { name: 'Demos' }).getByText('demo:base').click();
  await expect(frame.row('layer 3')).toBeVisible();
  await expect(frame.figure('parameters')).toHaveText(/^[\d,]{7}$/);
  await expect(page.getByRole('region', { name: 'Inspector' })).toHaveCount(1);
  await expect(page).toHaveTitle('demo:base · Tensormorph');
  await page.goBack();
  await expect(page.getByRole('heading', { name: 'Open a model' })).toBeVisible();
});

test('the file browser opens a folder, which is then a recent model', async ({ workbench, frame, page }) => {
  writeLayered(join(workbench.folder, 'runs', 'first'));
  await workbench.open();
  const files = page.getByRole('region', { name: 'Files' });
  await files.getByRole('button', { name: 'runs', exact: true }).click();
  await files.getByRole('button', { name: 'Open first' }).click();
  await expect(frame.models).toHaveText('first');
  await expect(frame.models).toHaveAccessibleName('Models first');

  await frame.press('Control+o');
  await expect(files.getByRole('textbox')).toHaveValue(join(workbench.folder, 'runs'));
  await files.getByRole('textbox').fill(join(workbench.folder, 'nowhere'));
  await frame.press('Enter');
  await expect(files.getByRole('alert')).toContainText('nowhere');
  await page.getByRole('region', { name: 'Recent' }).getByText('first').click();
  await expect(frame.row('layer 2')).toBeVisible();
});

test('a bad file gets its cause and cure, and the field keeps its name', async ({ workbench, frame, page }) => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 1000\n`;
  writeFileSync(join(workbench.folder, 'pointer.safetensors'), pointer);
  await workbench.open();
  const field = page.getByRole('textbox', { name: 'Model' });
  await expect(field).toBeFocused();
  await page.keyboard.type('pointer.safetensors\n');
  await expect(page.getByRole('alert')).toContainText('Git LFS pointer');
  await expect(page.getByRole('alert')).toContainText('git lfs pull');
  await expect(field).toHaveValue('pointer.safetensors');

  await field.fill(writeLayered(workbench.folder));
  await frame.press('Enter');
  await expect(frame.row('layer 0')).toBeVisible();
});

test('a link to a model that is gone lands on the start page, with the reason', async ({ workbench, page }) => {
  const gone = join(workbench.folder, 'gone.safetensors');
  await workbench.open(undefined, { model: gone });
  await expect(page.getByRole('alert')).toContainText('gone.safetensors');
  await expect(page.getByRole('textbox', { name: 'Model' })).toHaveValue(gone);
});

test('the menu switches between checkpoints, and closes models', async ({ workbench, frame, page }) => {
  const folder = join(workbench.folder, 'pair');
  writeLayered(folder);
  writeSafetensors(join(folder, 'ema.safetensors'), { average: tensorOf([2], () => 1) });
  await workbench.open(folder);
  await expect(frame.row('layer 0')).toBeVisible();

  const menu = page.getByRole('dialog', { name: 'Models', exact: true });
  await frame.press('m');
  await menu.getByRole('button', { name: /^ema.safetensors/ }).click();
  await expect(frame.row('average')).toBeVisible();
  await frame.models.click();
  await expect(menu.getByRole('button', { name: /^Close/ })).toHaveCount(2);

  await frame.press('Escape', 'Shift+W');
  await expect(frame.row('layer 0')).toBeVisible();
  await frame.models.click();
  await expect(menu.getByRole('button', { name: /^Close/ })).toHaveCount(1);
  await frame.press('Escape', 'Shift+W');
  await expect(page.getByRole('heading', { name: 'Open a model' })).toBeVisible();
});

test('a wrong token is explained', async ({ workbench, frame, page }) => {
  await workbench.open('demo:base');
  await expect(frame.tree).toBeVisible();
  const url = page.url();
  await page.goto(url.replace(/token=[^&#]+/, 'token=wrong'));
  await expect(page.locator('body')).toContainText('token');
  await expect(frame.tree).toBeHidden();
});
