// The journey of docs/guide/fine-tune.md.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from './frame';

test('what a fine-tune changed is saved as a report, which a colleague reads with no tmorph', async ({
  browser,
  page,
  workbench,
}) => {
  await workbench.open('demo:base..demo:tuned');
  const story = page.getByRole('region', { name: 'What happened' });
  await expect(story).toContainText('changed throughout');
  const saving = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Save the report as HTML' }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe('demo_base_demo_tuned.html');
  const file = join(workbench.folder, saved.suggestedFilename());
  await saved.saveAs(file);
  await page.close();
  await workbench.stop();

  const report = await browser.newPage({ offline: true, javaScriptEnabled: false });
  await report.goto(pathToFileURL(file).href);
  await expect(report.getByRole('heading', { level: 1 })).toHaveText('demo:base → demo:tuned');
  await expect(report.getByText('changed throughout').first()).toBeInViewport();
  await expect(report.getByText('relf: ‖B − A‖ ÷ ‖A‖')).toBeInViewport();
  await expect(report.getByRole('img')).toHaveCount(4);
  await expect(report.getByRole('img', { name: 'each role in each layer' })).toHaveJSProperty('naturalWidth', 1700);
  await report.getByText('Every tensor').click();
  await expect(report.getByRole('row', { name: 'model.norm.weight' })).toBeVisible();
  await report.close();
});
