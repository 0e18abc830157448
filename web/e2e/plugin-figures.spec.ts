import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from './fixture';
import { tensorOf, writeSafetensors } from './safetensors';

test('a plugin’s figure is in the Inspector and shades the heatmap, and an absent one is named', async ({
  workbench,
  page,
}) => {
  const env = { TMORPH_CONFIG: join(workbench.folder, '.config'), TMORPH_CACHE: join(workbench.folder, '.cache') };
  const module = join(import.meta.dirname, '../../testdata/plugins/faulty/sound.wasm');
  execFileSync(process.env.TMORPH_BINARY ?? 'tmorph', ['plugin', 'add', module], { env: { ...process.env, ...env } });
  const model = writeSafetensors(join(workbench.folder, 'model.safetensors'), { w: tensorOf([2, 3], (i) => i) });
  await workbench.open(model, { model, node: 'w', shading: 'plugin.gone' });

  await expect(page.locator('[data-figure="plugin.sound_sum"]')).toHaveText('Sum15');
  await expect(page.getByText('No installed plugin has plugin.gone.')).toBeVisible();
  await page.locator('.heatmap-shadings button').first().click();
  await page.getByRole('button', { name: 'Sum by tile' }).click();
  await expect(page.getByText('One figure for every 128 × 128 values')).toBeVisible();
  await expect(page).toHaveURL(/shading=plugin\.sound_sum/);
});
