import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, expect } from './frame';
import { StandInHub } from './hub';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';

const MiB = 2 ** 20;

/** Four tensors of 2 MiB. Every value of the nth is n + 1. */
const small = Object.fromEntries(['a', 'b', 'c', 'd'].map((name, n) => [name, tensorOf([512, 1024], () => n + 1)]));

type OpenRemote = (tensors: Record<string, TestTensor>, files?: Record<string, string>) => Promise<StandInHub>;

const test = base.extend<{ openRemote: OpenRemote }>({
  openRemote: async ({ workbench, frame }, use) => {
    let hub: StandInHub | undefined;
    await use(async (tensors, files) => {
      hub = new StandInHub(readFileSync(writeSafetensors(join(workbench.folder, 'upload'), tensors)), files);
      Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
      await workbench.open(StandInHub.repository);
      await expect(frame.row('d')).toBeVisible();
      hub.sent = 0;
      return hub;
    });
    hub?.close();
  },
});

test('browsing fetches nothing, and selecting fetches one tensor', async ({ openRemote, frame, page }) => {
  const hub = await openRemote(small);
  await expect(frame.models).toHaveText('acme/tiny@0123456');
  await expect(page).toHaveURL(new RegExp(`model=acme/tiny@${StandInHub.commit}`));
  await expect(frame.status).toContainText('Headers only');

  await frame.press('ArrowDown', 'ArrowDown', 'ArrowDown');
  await frame.expectAt('c');
  await expect(frame.view.getByRole('button', { name: 'Fetch 2.0 MiB' })).toBeVisible();
  await expect(page).toHaveURL(/node=\/c/);
  await page.reload();
  await expect(frame.view.getByRole('button', { name: 'Fetch 2.0 MiB' })).toBeVisible();
  expect(hub.sent).toBe(0);

  await frame.press('t', 'Enter');
  await expect(frame.figure('rms')).toHaveText('3');
  await expect(frame.heatmap).toBeVisible();
  await frame.row('b').click();
  await expect(frame.figure('rms')).toHaveText('2');
  expect(hub.sent).toBe(4 * MiB);

  await frame.press('Shift+U');
  await expect(frame.status).toContainText('Partial: 2 of 4 tensors');
  await expect(frame.figure('max')).toHaveText('≥ 3');
  await expect(frame.figure('mean')).toHaveText('≈ 2.5');
  await frame.view.getByRole('button', { name: /^Fetch (3\.\d|4\.0) MiB$/ }).click();
  await expect(frame.figure('max')).toHaveText('4');
  await expect(frame.status).toContainText('Exact');
  await expect(frame.status).toContainText(/8\.\d MiB fetched/);
  await expect(frame.view.getByRole('button', { name: /^Fetch/ })).toBeHidden();
});

test('a tensor over the limit is sampled, and offered with its size', async ({ openRemote, frame, page }) => {
  const data = new Uint8Array(257 * MiB).fill(3);
  const hub = await openRemote({ ...small, huge: { dtype: 'U8', shape: [257 * 256, 4096], data } });
  await frame.press('End');
  await expect(frame.inspector.getByRole('button', { name: 'Sample 8.0 MiB' })).toBeVisible();
  expect(hub.sent).toBe(0);

  await frame.row('huge').click();
  await expect(frame.figure('absmax')).toHaveText('≥ 3');
  await expect(frame.figure('rms')).toHaveText('≈ 3');
  await expect(frame.figure('row_norm_ratio')).toHaveText('≈ 1');
  await expect(frame.figure('col_norm_ratio')).toBeHidden();
  await expect(frame.status).toContainText('Partial: 1,792 of 65,792 rows');
  await expect(page.getByRole('button', { name: 'Fetch 250 MiB' })).toHaveCount(2);
  expect(hub.sent).toBeLessThanOrEqual(8 * MiB);
});

test('tokens come with the embedding, and only once', async ({ openRemote, frame, page }) => {
  const llama = {
    'model.embed_tokens.weight': tensorOf([3, 4], () => 1),
    'model.layers.0.self_attn.q_proj.weight': tensorOf([4, 4], () => 1),
    'model.layers.0.mlp.gate_proj.weight': tensorOf([4, 4], () => 1),
  };
  const files = { 'vocab.json': '{"a": 0, "Ġthe": 1, "Ġcat": 2}', 'config.json': '{"model_type": "llama"}' };
  const hub = await openRemote({ ...small, ...llama }, files);
  expect(hub.asked).not.toContain('vocab.json');

  await page.goto(`${page.url()}&node=model.embed_tokens.weight&region=0,1,0,1,4&view=distribution`);
  await expect(frame.inspector.getByRole('region', { name: 'Region' })).toContainText('Token 1“ the”Ġthe');
  expect(hub.asked.filter((name) => name === 'vocab.json')).toHaveLength(1);
});

test('a fetch can be cancelled, and one that failed tried again', async ({ openRemote, frame, page }) => {
  const hub = await openRemote(small);
  const fetch = frame.view.getByRole('button', { name: 'Fetch 2.0 MiB' });
  hub.mood = 'stalling';
  await frame.row('d').click();
  await frame.view.getByRole('button', { name: 'Cancel' }).click();

  hub.mood = 'refusing';
  await fetch.click();
  await expect(frame.view.getByRole('alert')).toContainText('acme/tiny');
  await expect(page.getByRole('button', { name: 'Jobs' })).toHaveText('1 failed job');

  hub.mood = 'serving';
  await fetch.click();
  await expect(frame.figure('rms')).toHaveText('4');
  await expect(page.getByRole('button', { name: 'Jobs' })).toHaveText('No jobs');
});

test('stalled fetches leave the page working', async ({ openRemote, frame, page }) => {
  const names = [...'efghijk'];
  const hub = await openRemote({
    ...small,
    ...Object.fromEntries(names.map((name) => [name, tensorOf([9], () => 7)])),
  });
  hub.mood = 'stalling';
  for (const name of names) {
    await frame.row(name).click();
    await frame.expectAt(name);
  }

  hub.mood = 'serving';
  await frame.press('j');
  const cancel = page.getByRole('dialog', { name: 'Jobs' }).getByRole('button', { name: 'Cancel' });
  await expect(cancel).toHaveCount(names.length);
  await cancel.first().click();
  await expect(frame.figure('rms')).toHaveText('7');
  await expect(cancel).toHaveCount(2);
});
