import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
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

test('an index that only samples match is checked against the weights', async ({ workbench, frame, page }) => {
  const weights = writeSafetensors(join(workbench.folder, 'model.safetensors'), { a: tensorOf([512, 512], () => 1) });
  const copy = join(workbench.folder, 'copy');
  const indexTime = new Date('2020-01-02');
  utimesSync(weights, indexTime, indexTime);
  execFileSync(process.env.TMORPH_BINARY ?? 'tmorph', ['index', weights, '--beside'], {
    env: { PATH: process.env.PATH, TMORPH_CACHE: join(workbench.folder, '.cache'), TMORPH_CONFIG: workbench.folder },
  });
  const edited = readFileSync(weights);
  edited.writeFloatLE(7, edited.length - 4000);
  mkdirSync(copy);
  writeFileSync(join(copy, 'model.safetensors'), edited);
  utimesSync(join(copy, 'model.safetensors'), indexTime, indexTime);
  copyFileSync(join(workbench.folder, INDEX), join(copy, INDEX));

  await workbench.open(weights);
  await expect(frame.figure('max')).toHaveText('1');
  await page.evaluate((model) => {
    location.hash = `#model=${encodeURIComponent(model)}`;
  }, copy);
  await expect(page.getByText('Wrong index')).toBeVisible();
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(frame.figure('max')).toHaveText('7');
  await expect(page.getByText('Wrong index')).toBeHidden();
});
