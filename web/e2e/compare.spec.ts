import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { expect, test } from './space-page';

const SIDE = 32;

function noise(seed: number, index: number): number {
  return Math.sin(seed * 12.9898 + index * index * 78.233);
}

function baseTensors(): Record<string, TestTensor> {
  const names = [0, 1, 2].flatMap((layer) => ['q', 'v'].map((role) => `layers.${layer}.self_attn.${role}_proj.weight`));
  return Object.fromEntries(names.map((name, seed) => [name, tensorOf([SIDE, SIDE], (index) => noise(seed, index))]));
}

/**
 * B has a change of rank 1 in layer 0, a factor of 1.25 in layer 1, a NaN in layer 2, a head,
 * a renamed tensor and two more tokens.
 */
function writePair(folder: string): [string, string] {
  const shape = [SIDE, SIDE];
  const outer = (index: number) => noise(8, Math.floor(index / SIDE)) * noise(9, index % SIDE);
  const a = {
    ...baseTensors(),
    first: tensorOf([3, 5], (index) => index),
    'embed_tokens.weight': tensorOf([40, SIDE], Math.cos),
  };
  const b = {
    ...baseTensors(),
    'layers.0.self_attn.v_proj.weight': tensorOf(shape, (index) => noise(1, index) + outer(index) / 8),
    'layers.1.self_attn.q_proj.weight': tensorOf(shape, (index) => 1.25 * noise(2, index)),
    'layers.2.self_attn.v_proj.weight': tensorOf(shape, (index) => (index === 7 ? Number.NaN : noise(5, index))),
    'embed_tokens.weight': tensorOf([42, SIDE], Math.cos),
    'score.weight': tensorOf([2, SIDE], Math.sin),
    second: tensorOf([3, 5], (index) => 2 * index),
  };
  return [
    writeSafetensors(join(folder, 'before.safetensors'), a, { step: '100' }),
    writeSafetensors(join(folder, 'after.safetensors'), b, { step: '200' }),
  ];
}

function cellOf(page: Page, name: string) {
  return page.getByRole('region', { name: 'Change map' }).getByRole('button', { name });
}

test('Compare with… leads to the change map, and from there to a tensor and its sides', async ({
  page,
  frame,
  workbench,
}) => {
  await workbench.open(writePair(workbench.folder)[0]);
  await page.getByRole('button', { name: 'Compare', exact: true }).click();
  const dialog = page.getByRole('dialog', { name: 'Compare with' });
  await dialog.getByLabel('B, after').fill('./missing.safetensors');
  await frame.press('Enter');
  await expect(dialog.getByRole('alert')).toContainText('missing.safetensors');
  await dialog.getByLabel('B, after').fill('aft');
  await dialog.getByRole('button', { name: 'after.safetensors' }).click();

  const scaled = cellOf(page, 'layer.1.attn.q_proj.weight');
  await expect(scaled).toHaveText('25%');
  await expect(scaled).toHaveAccessibleName(/Relative change 25%, participation \d/);
  await expect(cellOf(page, 'layer.0.attn.q_proj.weight')).toHaveAccessibleName(/No finite value differs/);
  await expect(cellOf(page, 'layer.2.attn.v_proj.weight')).toHaveAccessibleName(/new NaN or Inf/);
  await expect(cellOf(page, 'classifier.weight')).toHaveAccessibleName(/only in B/);
  await expect(page.getByRole('region', { name: 'What happened' })).toContainText('NaN');
  await expect(page.getByRole('button', { name: 'Compare', exact: true })).toHaveAttribute('aria-pressed', 'true');

  await page.getByRole('button', { name: /^Explain \d+ provisional/ }).click();
  await expect(cellOf(page, 'layer.0.attn.v_proj.weight')).toHaveAccessibleName(/Verdict: low rank/);
  await frame.view.getByRole('button', { name: 'Verdict', exact: true }).click();
  await expect(cellOf(page, 'layer.0.attn.v_proj.weight')).toHaveText('rank 1');
  await expect(scaled).toHaveText('rescaled');
  await expect(frame.row('layer 1').locator('.outliner-change')).toHaveAttribute('data-tip', /^Relative change 1\d/);

  const corrupted = page.getByRole('group', { name: 'Verdicts' }).getByRole('button', { name: '1 corrupted' });
  await corrupted.click();
  await expect(scaled).toHaveAttribute('data-dimmed');
  await expect(cellOf(page, 'layer.2.attn.v_proj.weight')).not.toHaveAttribute('data-dimmed');
  await corrupted.click();

  await cellOf(page, 'layer.0.attn.v_proj.weight').focus();
  await frame.press('ArrowRight', 'ArrowUp', 'Enter');
  await frame.expectAt('layer 1', 'attn', 'q_proj.weight');
  await expect(frame.inspector.getByRole('region', { name: 'Verdict' })).toContainText('rescaled');
  await expect(frame.row('q_proj.weight')).toContainText('rescaled');

  await expect(frame.figure('rms')).toHaveCount(0);

  await frame.search('>Swap A and B');
  await expect(frame.figure('relf')).toHaveText('20%');
  await frame.search('>Go to A alone');
  await expect(frame.models).toHaveText('after.safetensors');
  await frame.expectAt('layer 1', 'attn', 'q_proj.weight');
});

test('a match can be made, saved, removed and loaded', async ({ page, frame, workbench }) => {
  await workbench.open(writePair(workbench.folder).join(' .. '), { view: 'alignment' });
  const heading = frame.view.getByRole('heading', { name: /can be compared/ });
  const row = page.getByRole('table', { name: 'Matches' }).getByRole('row', { name: /^first/ });
  await expect(heading).toHaveText('6 of 10 tensors can be compared');
  await expect(page.getByRole('region', { name: 'Metadata differences' })).toContainText('step100200');
  await expect(row).toContainText('only in A');
  await expect(page.getByRole('list', { name: 'Matched' })).toContainText('7 by name');

  await row.getByRole('button', { name: 'Change this match' }).click();
  const dialog = page.getByRole('dialog', { name: 'Match tensors' });
  await dialog.getByLabel('In B').fill('secnod');
  await dialog.getByRole('button', { name: 'Match', exact: true }).click();
  await expect(dialog.getByRole('alert')).toContainText('no such tensor');
  await dialog.getByLabel('In B').fill('second');
  await dialog.getByRole('button', { name: 'Match', exact: true }).click();
  await expect(heading).toHaveText('7 of 9 tensors can be compared');
  await expect(row.locator('td.figure').first()).toHaveText('100%');

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Save mapping').click()]);
  const saved = readFileSync(await download.path(), 'utf8');
  expect(JSON.parse(saved)).toEqual({ version: 1, overrides: [{ a: 'first', b: 'second' }] });
  await page.getByRole('button', { name: 'Remove this override' }).click();
  await expect(heading).toHaveText('6 of 10 tensors can be compared');

  await page.getByRole('region', { name: 'Proposed matches' }).getByRole('button', { name: 'Accept all' }).click();
  await expect(page.getByRole('region', { name: 'Your mapping' })).toContainText('first → second');
  await page.getByRole('button', { name: 'Remove this override' }).click();
  await page.getByLabel('Compare the shared rows').click();
  await expect(page.getByRole('row', { name: /^embed_tokens/ })).toContainText('unchanged');

  const load = async (buffer: Buffer): Promise<void> => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Load mapping…').click()]);
    await chooser.setFiles({ name: 'mine.json', mimeType: 'application/json', buffer });
  };
  await load(Buffer.from('{"overrides": []}'));
  await expect(frame.notices).toContainText('mine.json');
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await load(Buffer.from(`\ufeff${saved}`, 'utf16le'));
  await expect(heading).toHaveText('8 of 9 tensors can be compared');

  await frame.view.getByRole('button', { name: 'Swap A and B' }).click();
  await expect(page.getByRole('region', { name: 'Your mapping' })).toContainText('second → first');
});
