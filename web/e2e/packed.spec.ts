import { expect, test } from './frame';

test('a quantised model shows its inventory', async ({ workbench, frame }) => {
  await workbench.open('demo:q4');
  await expect(frame.view).toContainText(/\d\.\d\d bits per weight/);
  await expect(frame.view).toContainText('Base model');
  await expect(frame.view.getByRole('region', { name: 'Types' }).getByRole('row', { name: /MLX4/ })).toContainText(
    '5.00',
  );
  await frame.view.getByRole('button', { name: 'Config' }).click();
  await expect(frame.view.getByRole('region', { name: 'Config' })).toContainText('quantization.group_size32');
});

test('a packed value stands beside its code and scale, and its planes open', async ({ workbench, frame, page }) => {
  await workbench.open('demo:q4', { node: 'model.layers.0.self_attn.q_proj.weight[3, 70]' });
  const terms = page.locator('.terms .term');
  await expect(terms.locator('dt')).toHaveText(['code', 'scale', 'bias', 'value']);
  const [code = 0, scale = 0, bias = 0, value = 1] = (await terms.locator('dd:first-of-type').allTextContents()).map(
    Number,
  );
  expect(code * scale + bias).toBeCloseTo(value, 6);

  await frame.search('model.layers.0.self_attn.q_proj.scales');
  await expect(frame.row('scales')).toHaveAttribute('aria-selected', 'true');
  await expect(frame.inspector).toContainText('BF16 160 × 5');
  await expect(frame.figure('absmax')).toBeVisible();
});
