import { join } from 'node:path';
import { expect, isAmber, isBlue, type Pixel, test } from './heatmap-page';
import { tensorOf, writeSafetensors } from './safetensors';

test('tables the schemes, ranks the tensors, and opens an error', async ({ page, workbench, heatmap }) => {
  // Under one absmax scale, "spiky" keeps its 8 and loses all else: relF is √(63 ÷ 127). "even" loses nothing.
  const file = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    even: tensorOf([8, 8], (index) => (index % 2 ? 1 : -1)),
    spiky: tensorOf([8, 8], (index) => (index === 0 ? 8 : index < 32 ? 1 : -1)),
    bias: tensorOf([8], () => 1),
  });
  await workbench.open(file, { view: 'whatif' });
  const schemes = page.getByRole('table', { name: 'Schemes' });
  const rowOf = (name: string) => schemes.getByRole('row').filter({ has: page.getByLabel(name, { exact: true }) });
  await expect(page.locator('.whatif-summary')).toHaveText(/128 weights in 2 tensors.*uncalibrated.*1 tensor left out/);
  await expect(rowOf('ternary_absmax_tensor').locator('.figure')).toHaveText(['1.83', '0.574', '49.2%', '0%', '1.00']);
  await expect(rowOf('q4_k')).toContainText('skipped');

  await rowOf('ternary_absmax_tensor').click();
  const ranked = page.getByRole('table', { name: 'Tensors that suffer most' }).locator('tbody tr');
  await expect(ranked).toHaveText([/^spiky0\.70498\.4%/, /^even00%/]);
  await page.getByRole('img', { name: 'Error against bits' }).locator('.chart-selected').hover({ force: true });
  await expect(page.locator('.chart-readout')).toContainText('relF 0.574, p₀ 49.2%');

  // The ones of the upper half fall to 0, and those of the lower half rise to it.
  await ranked.first().click();
  await heatmap.settle();
  await expect(page.locator('.stage-bar')).toContainText(/spiky.*ternary_absmax_tensor error.*uncalibrated/);
  const picture = await heatmap.picture();
  const middleOf = (pixels: Pixel[]) => pixels[Math.floor(pixels.length / 2)]?.y ?? Number.NaN;
  expect(middleOf(picture.where(isBlue))).toBeLessThan(middleOf(picture.where(isAmber)) - 50);
  await heatmap.plot.hover({ position: await heatmap.fromMiddle(10, -70) });
  await expect(heatmap.readout).toContainText(/[-−]1/);

  await page.goBack();
  await expect(rowOf('ternary_absmax_tensor')).toHaveAttribute('aria-selected', 'true');
  await heatmap.go({ node: 'spiky', region: '0,4,0,4,8' });
  await expect(page.locator('.whatif-summary')).toHaveText(/If 32 weights.*Only rows 4–7/);
  await page.getByRole('treeitem', { name: /bias/ }).click();
  await expect(page.getByText('There is nothing to quantise here')).toBeVisible();
});
