import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './heatmap-page';

const data = join(import.meta.dirname, '../../internal/compare/quantloss/testdata');

test('an AWQ pair shows its error, its scales and its worst group', async ({ page, workbench, heatmap }) => {
  const expected: Record<string, { stored_relf: number }> = JSON.parse(
    readFileSync(join(data, 'expected.json'), 'utf8'),
  ).awq;
  await workbench.open(`${data}/plain .. ${data}/awq`, { view: 'quantization' });
  const ranking = page.getByRole('table', { name: 'Quantised tensors' });
  await expect(ranking.locator('[data-item]')).toHaveCount(7);
  await ranking.getByRole('button', { name: 'as stored' }).click();
  const largest = Math.max(...Object.values(expected).map((figures) => figures.stored_relf));
  await expect(ranking.locator('tbody tr').first()).toContainText(`${Number((100 * largest).toPrecision(3))}%`);

  await ranking.getByRole('button', { name: 'down_proj' }).click();
  const view = page.locator('.quantisation');
  await expect(view.getByRole('img', { name: 'Scales of the columns' })).toBeVisible();
  await expect(view).toContainText('The inverse is in layer.0.mlp.up_proj.weight');

  await view.getByRole('table', { name: 'Worst groups' }).getByRole('button').first().click();
  await expect(heatmap.legend).toContainText('Quantised − original');
  await expect(page.locator('.inspector')).toContainText('32 values');
  await page.locator('.inspector').getByRole('button', { name: 'Error by group' }).click();
  await expect(heatmap.legend).toContainText('Error of the group');
});
