import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { expect, test } from './fixture';

async function save(page: Page, ...choices: string[]): Promise<{ name: string; file: Buffer }> {
  await page.keyboard.press('Shift+I');
  const dialog = page.getByRole('dialog', { name: 'Save a picture' });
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
