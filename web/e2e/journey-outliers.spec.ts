// docs/guide/outliers.md. The figures are NumPy's, from scripts/fixtures/outliers.py.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './frame';

const testdata = join(import.meta.dirname, '..', '..', 'testdata');

interface Study {
  scheme: string;
  kept: { saved: number };
  channels: { name: string }[];
}

function numPy(scheme: string): { saved: string; names: string[] } {
  const studies: Study[] = JSON.parse(readFileSync(join(testdata, 'reference', 'outliers.json'), 'utf8'));
  const [{ kept, channels }] = studies.filter((study) => study.scheme === scheme) as [Study];
  return { saved: `${(100 * kept.saved).toFixed(2)}%`, names: channels.map(({ name }) => name) };
}

test('from a model to its outlier channels, their cost and their weights', async ({ workbench, frame, page }) => {
  await workbench.open(join(testdata, 'outliers.safetensors'), { keep: '4', scheme: 'int4_g8' });
  await frame.view.getByRole('button', { name: 'Outliers', exact: true }).click();
  const channels = page.getByRole('table', { name: 'Outlier channels' });
  const cost = page.getByRole('region', { name: 'Cost of the outliers' });
  await expect(channels.getByRole('rowheader')).toHaveText(numPy('int4_g8').names);
  await expect(channels.getByRole('img').first()).toHaveAccessibleName('Layers: 0, 2');
  await expect(cost).toContainText(`removes ${numPy('int4_g8').saved}`);
  await frame.view.getByLabel('Scheme').selectOption('int4_row');
  await expect(cost).toContainText(`removes ${numPy('int4_row').saved}`);

  await channels.getByRole('button', { name: 'layer.2.mlp neuron 17' }).click();
  const tensors = page.getByRole('table', { name: 'Tensors of layer.2.mlp neuron 17' });
  await expect(tensors.locator('tbody tr')).toHaveText([/down_proj.*row 17/, /up_proj.*column 17/]);
  await tensors.getByRole('button', { name: 'layer.2.mlp.up_proj' }).click();
  await expect(frame.heatmap).toBeVisible();
  await expect(frame.inspector).toContainText('column 17');

  await page.goBack();
  await expect(tensors).toBeVisible();
  await frame.row('layer 1').click();
  await frame.row('mlp').first().click();
  await frame.view.getByLabel('Norm from').selectOption('10');
  await expect(frame.view).toContainText('No channel stands out');
});
