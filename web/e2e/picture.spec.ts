import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { expect, test } from './fixture';

async function save(page: Page, ...choices: string[]): Promise<{ name: string; file: Buffer }> {
  const dialog = page.getByRole('dialog', { name: 'Save a picture' });
  // The key does nothing until a view is on the stage.
  await expect(async () => {
    await page.keyboard.press('Shift+I');
    await expect(dialog).toBeVisible({ timeout: 250 });
  }).toPass({ intervals: [0], timeout: 15_000 });
  for (const name of choices) {
    await dialog.getByRole('button', { name }).click();
  }
  const saving = page.waitForEvent('download');
  await dialog.getByRole('button', { name: 'Save' }).click();
  const saved = await saving;
  await expect(dialog).toBeHidden();
  return { name: saved.suggestedFilename(), file: readFileSync(await saved.path()) };
}

test('saves the view as it stands, as SVG or PNG', async ({ page, workbench }) => {
  const view = { shading: 'mean', range: '-0.25,0.125', camera: '40,40,40', of: 'magnitudes' };
  await workbench.open('demo:base', { node: 'embed.token.weight', ...view });
  await expect(page.locator('.heatmap-legend')).toContainText('0.125');
  const heatmap = await save(page, 'SVG', 'Light');
  expect(heatmap.name).toBe('embed.token.weight.heatmap.svg');
  for (const part of [/>≤ −0\.25</, />≥ 0\.125</, /rows 3\d to 4\d/, /<rect x="0" y="0" [^>]+#ffffff/]) {
    expect(String(heatmap.file)).toMatch(part);
  }

  await page.keyboard.press('3');
  expect(String((await save(page, 'SVG')).file)).toContain('>Magnitudes<');
  const histogram = await save(page);
  expect(histogram.name).toBe('embed.token.weight.histogram.png');
  expect([histogram.file.readUInt32BE(16), histogram.file.readUInt32BE(20)]).toEqual([1600, 1000]);
});

test('saves the analysis views, and a spectrum with its axes', async ({ page, workbench }) => {
  const node = 'layer.0.attn.q_proj.weight';
  const views: [Record<string, string>, string][] = [
    [{ view: 'spectrum', ranks: 'log' }, '>Rank, log scale<'],
    [{ view: 'similarity', compareBy: 'weights' }, 'similarity of heads by weights'],
    [{ view: 'components', components: '3,1' }, '>Component 3, '],
    [{ view: 'whatif' }, '>int4_row'],
  ];
  for (const [view, phrase] of views) {
    await workbench.open('demo:base', { node, ...view });
    expect(String((await save(page, 'SVG')).file)).toContain(phrase);
  }
});
