import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import { expect, test } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';

function colourAt(canvas: Locator, x: number, y: number): Promise<number[]> {
  return canvas.evaluate(
    (element: HTMLCanvasElement, at) => {
      const pixel = element.getContext('2d')?.getImageData(at.x * devicePixelRatio, at.y * devicePixelRatio, 1, 1);
      return [...(pixel?.data ?? [])].slice(0, 3);
    },
    { x, y },
  );
}

test('layers are compared, rows are placed, and ranks come on request', async ({ workbench, frame, page }) => {
  // The columns are centred and orthogonal, with squared norms of 18 and 2.
  const cross = [3, 0, -3, 0, 0, 1, 0, -1];
  const file = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    'layers.0.up': tensorOf([4, 2], (position) => cross[position] ?? 0),
    'layers.1.up': tensorOf([4, 2], () => 1),
    'layers.2.up': tensorOf([4, 2], (position) => -2 * (cross[position] ?? 0)),
  });
  await workbench.open(file, { view: 'similarity', compareBy: 'weights' });
  const pairs = page.getByRole('table', { name: 'Nearest pairs' }).getByRole('row');
  await expect(pairs).toHaveText(['layer 0layer 2−1.000', 'layer 0layer 10.000', 'layer 1layer 20.000']);

  await pairs.first().hover();
  const matrix = page.getByRole('img', { name: 'Similarity matrix' });
  const cell = await page.locator('.analysis-outline').evaluate((outline: HTMLElement) => ({
    x: outline.offsetLeft + 6,
    y: outline.offsetTop + 6,
  }));
  const [red = 0, , blue = 0] = await colourAt(matrix, cell.x, cell.y);
  expect(blue - red).toBeGreaterThan(80);
  await matrix.hover({ position: cell });
  await expect(page.locator('.analysis-readout')).toContainText('−1layer 0 and layer 2');
  await matrix.click({ position: cell });
  await frame.expectAt('layer 0');
  await expect(page.locator('.analysis-selected')).toBeVisible();
  await pairs.first().getByRole('button', { name: 'layer 2' }).click();
  await frame.expectAt('layer 2');
  await expect(pairs.first()).toHaveText('layer 0layer 2−1.000');

  await frame.search('layers.0.up');
  await expect(frame.figure('rms')).toBeVisible();
  await expect(frame.figure('stable_rank')).toBeHidden();
  await page.getByRole('region', { name: 'Analysis' }).getByRole('button', { name: 'Run' }).click();
  await expect(frame.figure('spectral_norm')).toHaveText('4.2426');
  await expect(frame.figure('stable_rank')).toHaveText('1.111');

  await frame.view.getByRole('button', { name: 'Components' }).click();
  await expect(page.locator('.analysis-variances')).toContainText(/90%.*10%/);
  const points = page.getByRole('img', { name: 'Rows on two principal components' });
  const third = await page
    .locator('.analysis-label', { hasText: '2' })
    .evaluate((label: HTMLElement) => ({ x: label.offsetLeft, y: label.offsetTop }));
  const [, green = 0] = await colourAt(points, third.x, third.y);
  expect(green).toBeGreaterThan(150);
  await points.click({ position: third });
  await expect(page.locator('.analysis-readout')).toContainText(/row 2 .*, −?1$/);
  await expect(page).toHaveURL(/region=0(,|%2C)2(,|%2C)0/);
});

test('a costly expression waits to be run, and its job can be cancelled', async ({ workbench, frame, page }) => {
  const file = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    column: tensorOf([4096, 1], Math.sin),
    row: tensorOf([1, 400_000], Math.cos),
  });
  await workbench.open(file, { node: '=(model["column"] * model["row"]).lowrank(8)' });
  await expect(frame.view).toContainText(/This takes [\d,]+ billion multiply-adds/);
  const jobs = page.getByRole('button', { name: 'Jobs' });
  await expect(jobs).toHaveText('No jobs');

  await frame.view.getByRole('button', { name: 'Run' }).click();
  await expect(frame.view.locator('.meter')).toBeVisible();
  await expect(frame.view.getByRole('button', { name: 'Cancel' })).toHaveCount(1);
  await jobs.click();
  await page.locator('#jobs-menu').getByRole('button', { name: 'Cancel' }).click();
  await expect(frame.view.getByRole('alert')).toContainText('The analysis was cancelled');
  await expect(jobs).toHaveText('No jobs');
});
