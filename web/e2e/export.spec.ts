import { readFileSync } from 'node:fs';
import { expect, test } from './fixture';

test('exports the selected region, and explains what a format cannot hold', async ({ page, workbench }) => {
  await workbench.open('demo:base', { node: 'embed.token.weight', region: '0,3,0,1,3' });
  await expect(page.getByRole('navigation', { name: 'Breadcrumb' }).first()).toContainText('weight');
  await page.keyboard.press('Shift+E');
  const dialog = page.getByRole('dialog', { name: 'Export values' });
  await expect(dialog.getByRole('status')).toHaveText('F32 3 · 140 B');
  await dialog.getByRole('button', { name: 'CSV' }).click();
  const saving = page.waitForEvent('download');
  await dialog.getByRole('button', { name: 'Export' }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toMatch(/embed.*\.csv$/);
  expect(readFileSync(await saved.path(), 'utf8')).toBe('-0.12158203\n-0.20996094\n0.05859375\n');

  await workbench.stop();
  await workbench.open('demo:q4', { node: 'layer.0.attn.q_proj.weight' });
  await expect(page.getByRole('navigation', { name: 'Breadcrumb' }).first()).toContainText('q_proj');
  await page.keyboard.press('Shift+E');
  await dialog.getByRole('button', { name: 'As stored' }).click();
  await expect(dialog).toContainText('.safetensors file');
  await expect(dialog.getByRole('button', { name: 'Export' })).toBeDisabled();
});
