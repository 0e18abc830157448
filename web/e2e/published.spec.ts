import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './frame';
import { StandInHub } from './hub';
import { tensorOf, writeSafetensors } from './safetensors';

const INDEX = 'model.safetensors.tmindex';

test('a published index gives figures and a heatmap without a download', async ({ workbench, frame, page }) => {
  const upload = join(workbench.folder, 'upload');
  const weights = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    a: tensorOf([512, 512], () => 1),
    b: tensorOf([512, 512], () => 3),
  });
  execFileSync(process.env.TMORPH_BINARY ?? 'tmorph', ['index', weights, '-o', upload], {
    env: { PATH: process.env.PATH, TMORPH_CACHE: join(upload, '.cache'), TMORPH_CONFIG: join(upload, '.config') },
  });
  const hub = new StandInHub(readFileSync(weights), { [INDEX]: readFileSync(join(upload, INDEX)) });
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await workbench.open(StandInHub.repository);
    await expect(frame.figure('max')).toHaveText('3');
    await expect(page.getByText(`${INDEX}, matched by SHA-256`)).toBeVisible();
    hub.sent = 0;

    await frame.row('b').click();
    await expect(frame.figure('rms')).toHaveText('3');
    await expect(frame.heatmap).toBeVisible();
    await expect(frame.view.getByText('Drawn from the index')).toBeVisible();
    await expect(frame.view.locator('.heatmap')).toHaveAttribute('aria-busy', 'false');
    await expect(frame.view.getByRole('alert')).toBeHidden();
    expect(hub.sent).toBe(0);

    await frame.view.getByRole('button', { name: 'Fetch 1.0 MiB' }).click();
    await expect(frame.view.getByText('Drawn from the index')).toBeHidden();
    await expect(frame.heatmap).toBeVisible();
  } finally {
    hub.close();
  }
});
