import { renameSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, writeLayered } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';

test('figures explain themselves, and histograms count every value', async ({ workbench, frame, page }) => {
  await workbench.open(writeLayered(workbench.folder), { node: 'layers.0.up', span: 'full' });
  await expect(frame.figure('max')).toHaveText('3.75');
  await expect(frame.figure('mean')).toHaveText('-0.125');
  await frame.figure('kurtosis').hover();
  await expect(page.getByRole('tooltip')).toContainText('Normal values give 3');
  await expect(page.getByRole('tooltip')).toContainText('Read it beside: Abs max (4)');
  await expect(page.getByRole('figure', { name: 'Histogram of values' })).toContainText('All 32 finite values');

  // The last bar is the octave of −4 alone. The one before holds ±2 to ±3.75.
  const magnitudes = page.getByRole('figure', { name: 'Histogram of magnitudes' });
  const { width = 0 } = (await magnitudes.locator('svg').boundingBox()) ?? {};
  await magnitudes.locator('svg').hover({ position: { x: (width * 16.5) / 18, y: 20 } });
  await expect(magnitudes.locator('figcaption')).toHaveText(/^2 to 4.*1650%$/);
});

test('a region has figures of its own, and a note leads back to it', async ({ workbench, frame, page }) => {
  const file = writeSafetensors(join(workbench.folder, 'ramp.safetensors'), {
    ramp: tensorOf([4, 10], (position) => position),
    other: tensorOf([2], () => 1),
  });
  await workbench.open(file, { node: 'ramp', region: '0,1,2,2,3', brush: '12,13', view: 'distribution' });
  const region = page.getByRole('region', { name: 'Region' });
  await expect(region.getByRole('heading')).toHaveText('rows 1–2, columns 2–4');
  await expect(region).toContainText('6 values · 15% of the tensor');
  await expect(region.locator('[data-region-figure=mean] td')).toHaveText(['18', '19.5']);
  await expect(region.locator('[data-region-figure=max] td')).toHaveText(['24', '39']);
  await expect(region.getByRole('figure')).toContainText('All 6 finite values');

  await frame.inspector.getByRole('button', { name: 'Add a note on the selection' }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('the middle');
  await page.getByRole('dialog').getByRole('button', { name: 'Add' }).click();
  await frame.row('other').click();
  await frame.row('ramp').click();
  await expect(region).toBeHidden();
  await frame.inspector.getByRole('button', { name: /the middle.*rows 1–2, columns 2–4/ }).click();
  await expect(page).toHaveURL(/brush=12,13/);

  await region.getByRole('button', { name: 'Open the region as a tensor' }).click();
  await expect(frame.inspector).toContainText('2 × 3');
  await expect(frame.figure('min')).toHaveText('12');
});

test('a model shows its facts, its metadata and figures over all its tensors', async ({ workbench, frame }) => {
  await workbench.open(writeLayered(workbench.folder));
  await expect(frame.figure('min')).toHaveText('-12');
  await expect(frame.view).toContainText('192 parameters · 6 tensors · 768 B');
  await frame.view.getByRole('button', { name: 'Metadata' }).click();
  await expect(frame.view.getByRole('region', { name: 'Metadata' })).toContainText('trainednever');
  await frame.showProblems();
  await expect(frame.problems).toContainText('every tensor are checked');
});

test('a value is shown exactly, and leads back to the model', async ({ workbench, frame, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const file = writeSafetensors(join(workbench.folder, 'one.safetensors'), { tenth: tensorOf([1, 1], () => 0.1) });
  await workbench.open(file, { node: 'tenth' });
  await expect(page.locator('.heatmap')).toHaveAttribute('aria-busy', 'false');
  await frame.heatmap.click();

  const scalar = page.getByRole('region', { name: 'Scalar' });
  await expect(scalar).toContainText('0.100000001490116119384765625');
  await expect(scalar).toContainText('0x3DCCCCCD');
  await expect(scalar.locator('.bits dd')).toHaveText(['0', '01111011', '10011001100110011001101']);
  await scalar.getByRole('button', { name: 'Copy the name' }).click();
  await expect(frame.status).toContainText('tenth[0, 0] = 0.1');
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe('tenth[0, 0]');

  await scalar.getByRole('navigation').getByRole('button').first().click();
  await frame.expectAt();
  await expect(scalar).toBeHidden();
});

test('a cut-off file opens its whole tensors, and marks and lists the rest', async ({ workbench, frame }) => {
  const file = writeLayered(workbench.folder);
  truncateSync(file, statSync(file).size - 130);
  await workbench.open(file);
  await expect(frame.row('layer 2')).toContainText('2 unreadable');
  await frame.showProblems();
  await expect(frame.problems).toContainText('cut off');
  await expect(frame.status).toContainText('Partial: 4 of 6 tensors');
  await expect(frame.inspector).toContainText('cover 4 of 6 tensors');
  await expect(frame.figure('absmax')).toHaveText('≥ 8');

  await frame.problems.getByRole('button', { name: 'layers.2.down', exact: true }).click();
  await expect(frame.view).toContainText('This tensor cannot be read');
  await expect(frame.status).toContainText('Unreadable');
  await frame.press('[');
  await expect(frame.heatmap).toBeVisible();
  await expect(frame.figure('absmax')).toHaveText('4');
});

test('names and metadata stay text', async ({ workbench, frame, page }) => {
  const markup = '<img src=x onerror=alert(1)><b>&amp;#';
  const file = join(workbench.folder, 'odd.safetensors');
  await workbench.open(writeSafetensors(file, { [markup]: tensorOf([2, 2], () => 1) }, { [markup]: markup }));
  await frame.view.getByRole('button', { name: 'Metadata' }).click();
  await expect(frame.view).toContainText(markup + markup);
  await frame.row(markup).locator('.outliner-size').hover();
  await expect(page.getByRole('tooltip')).toContainText(markup);
  await expect(page.locator('img[src="x"], b')).toHaveCount(0);

  await frame.row(markup).click();
  await frame.expectAt(markup);
  await page.reload();
  await frame.expectAt(markup);
  await expect(frame.inspector).toContainText(markup);
  await expect(page.locator('img[src="x"], b')).toHaveCount(0);
});

test('a checkpoint that is replaced while it is open says so, and reloads in place', async ({
  workbench,
  frame,
  page,
}) => {
  const write = (name: string, value: number) =>
    writeSafetensors(join(workbench.folder, name), { w: tensorOf([2, 2], () => value) });
  const file = write('model.safetensors', 1);
  await workbench.open(file, { node: 'w' });
  await expect(frame.figure('max')).toHaveText('1');
  await expect(frame.inspector).toContainText('Every finite value is the same');

  renameSync(write('next.tmp', 2), file);
  await expect(frame.status).toContainText('Out of date');
  await page.getByRole('button', { name: 'Reload' }).click();
  await expect(frame.figure('max')).toHaveText('2');
  await expect(frame.status).toContainText('Exact');
  await frame.expectAt('w');
});
