import { readFileSync } from 'node:fs';
import { expect, test } from './space-page';

test('the report of a comparison is saved, and shows its pictures with no network', async ({ page, workbench }) => {
  await workbench.open('demo:base..demo:tuned');
  const saving = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Save the report as HTML' }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe('demo_base_demo_tuned.html');

  const report = await page.context().newPage();
  await report.setContent(readFileSync(await saved.path(), 'utf8'));
  await expect(report.getByRole('heading', { level: 1 })).toHaveText('demo:base → demo:tuned');
  await expect(report.getByRole('img')).toHaveCount(4);
  await expect(report.getByRole('img', { name: 'each role in each layer' })).toHaveJSProperty('naturalWidth', 1700);
});
