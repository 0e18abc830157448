import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { expect, test } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';
import { hashOf } from './url';

const SPIKE = 250_000;

function writeModel(folder: string): string {
  const layers = [2, 3, 2, 40, 3, 2].flatMap((size, n) => [
    [`layers.${n}.up`, tensorOf([4, 8], () => n + 1)],
    [`layers.${n}.down`, tensorOf([8, 4], () => size)],
  ]);
  const planted: Record<number, number> = { [SPIKE]: 7.25, 1000: Number.NaN };
  return writeSafetensors(join(folder, 'model.safetensors'), {
    ...Object.fromEntries(layers),
    ramp: tensorOf([7, 143], (index) => index),
    long: tensorOf([300_000], (index) => planted[index] ?? Math.sin(index)),
    diagonal: tensorOf([4, 4], (index) => (index % 5 === 0 ? 2 ** (3 - index / 5) : 0)),
    scalar: tensorOf([], () => -2.5),
    empty: tensorOf([0, 4], () => 0),
    nan: tensorOf([3, 3], () => Number.NaN),
  });
}

async function middleOf(element: Locator): Promise<[number, number]> {
  const { x = 0, y = 0, width = 0, height = 0 } = (await element.boundingBox()) ?? {};
  return [x + width / 2, y + height / 2];
}

/** Finds places as a reader does, by the labels of the axes. */
function chartOf(page: Page) {
  const chart = page.locator('.chart-frame');
  const label = (axis: number, text: string) => chart.locator('.chart-axis').nth(axis).getByText(text, { exact: true });
  return {
    readout: chart.getByRole('status'),
    x: async (text: string) => (await middleOf(label(0, text)))[0],
    y: async (text: string) => (await middleOf(label(1, text)))[1],
    middle: async () => (await middleOf(chart))[1],
  };
}

test('keys change the dimension and keep the selection, and a brush is counted', async ({ workbench, frame, page }) => {
  await workbench.open(writeModel(workbench.folder), { node: 'ramp[2, 5]' });
  const chart = chartOf(page);
  await expect(frame.heatmap).toBeVisible();
  await frame.press('3');
  await expect(frame.view).toContainText('p25 250median 500p75 750p99 990');

  await page.mouse.move(await chart.x('800'), await chart.middle());
  await expect(chart.readout).toContainText('16 values');
  await page.mouse.down();
  await page.mouse.move((await chart.x('1000')) + 100, await chart.middle());
  await page.mouse.up();
  await expect(frame.view).toContainText(/201 values \(20\.1%\) with 800 ≤ w/);

  await frame.press('3');
  await expect(frame.view.getByRole('spinbutton', { name: 'Row' })).toHaveValue('2');
  await expect(page.getByRole('img', { name: 'Signal' })).toBeVisible();
  await frame.press('ArrowRight', 'ArrowDown', '2');
  await expect(frame.heatmap).toBeVisible();
  await expect
    .poll(() => hashOf(page))
    .toMatchObject({ cell: '3,6', view: 'heatmap', brush: expect.stringMatching(/^800,/) });
  await frame.press('3');
  await expect(page.getByRole('img', { name: 'Signal' })).toBeVisible();

  await frame.search('long');
  await expect(frame.view).toContainText('300,000 values, drawn as the least and the greatest');
  await expect(frame.view.getByRole('list', { name: 'Legend' })).toContainText('NaN or Inf');
  await page.mouse.move(await chart.x('250,000'), await chart.y('6'));
  await expect(chart.readout).toHaveText(`7.25[${SPIKE}]`);
  await page.mouse.wheel(0, -2400);
  await expect(frame.view.getByRole('list', { name: 'Legend' })).toHaveText('300,000 values');
  await frame.press('f');
  await expect(frame.view).toContainText('drawn as the least');

  await frame.search('scalar');
  await expect(frame.view).toContainText('1 value');
  await page.mouse.move(await chart.x('0'), await chart.middle());
  await expect(chart.readout).toContainText('-2.5');
  await frame.view.getByRole('button', { name: 'Distribution' }).click();
  await expect(frame.view).toContainText('1 value, all −2.5');
  await frame.search('nan');
  await expect(frame.view).toContainText('Every value is NaN or Inf');
  await frame.search('empty');
  await expect(frame.view).toContainText('This tensor holds no values');
});

test('a profile leads to its outlier, and a spectrum to a reconstruction', async ({ workbench, frame, page }) => {
  await workbench.open(writeModel(workbench.folder), { view: 'signal' });
  const chart = chartOf(page);
  await expect(frame.view).toContainText('1 outlierlayer 3 down 40');
  // The figures span a factor of 40.
  await expect(frame.view.getByRole('button', { name: 'Log' })).toHaveAttribute('aria-pressed', 'true');
  await frame.view.getByRole('button', { name: 'Linear' }).click();
  await page.mouse.move(await chart.x('3'), await chart.y('40'));
  await expect(chart.readout).toContainText('RMS 40');
  await page.mouse.click(await chart.x('3'), await chart.y('40'));
  await frame.expectAt('layer 3', 'down');
  await expect(page.locator('.chart-selected')).toBeVisible();
  await frame.press('ArrowRight');
  await frame.expectAt('layer 4', 'down');

  await frame.view.getByRole('combobox', { name: 'Figure' }).selectOption('spectral_norm');
  await expect(frame.view).toContainText('singular values of 12 matrices');
  await frame.view.getByRole('button', { name: 'Run' }).click();
  await expect(frame.view).toContainText('layer 3 down 226.27');

  await frame.view.getByRole('combobox', { name: 'Figure' }).selectOption('whatif.p0("int8_row")');
  await frame.view.getByRole('button', { name: 'Run' }).click();
  await expect(page.locator('.chart-frame')).toContainText('p₀ in int8_row (uncalibrated)');
  await expect(page.locator('.chart-frame [data-role]')).toHaveCount(2);

  await frame.row('diagonal').click();
  await frame.view.getByRole('button', { name: 'Spectrum' }).click();
  await expect(frame.view).toContainText('Spectral norm 8');
  const whole = page.url();
  await page.goto(`${whole}&region=0,1,1,2,2`);
  await expect(frame.view).toContainText(/Only rows 1–2, columns 1–2.*Spectral norm 4/);
  await page.goto(`${whole}&region=0,1,0,1,4`);
  await expect(frame.view).toContainText(/The whole matrix.*Spectral norm 8/);
  await page.mouse.move(await chart.x('2'), await chart.middle());
  await expect(chart.readout).toContainText('σ2 = 4Rank 2 keeps 94.1% of the energy');
  await page.mouse.click(await chart.x('2'), await chart.middle());
  await expect(frame.heatmap).toBeVisible();
  await expect.poll(() => hashOf(page)).toMatchObject({ shading: 'lowrank', rank: '2' });
});

test('a group is counted as one, within the filter', async ({ workbench, frame, page }) => {
  await workbench.open(writeModel(workbench.folder), { node: '/layer/3', view: 'distribution' });
  await expect(frame.view).toContainText(/2 tensors.*64 values.*min 4.*median 22.*max 40/);
  await frame.press(':');
  await page.keyboard.insertText('absmax / 2 > 10');
  await expect(page.locator('.notated mfrac')).toHaveText('absmax2');
  await expect(frame.view).toContainText(/1 tensor in the filter.*32 values, all 40/);
});
