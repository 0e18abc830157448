import { expect, test } from './frame';

test('a read-only server offers its own models, and nothing that it would refuse', async ({
  workbench,
  frame,
  page,
}) => {
  const refused: string[] = [];
  page.on('response', (response) => response.status() === 403 && refused.push(new URL(response.url()).pathname));
  workbench.args.push('--read-only', 'demo:base', 'demo:tuned');
  await workbench.open();
  await expect(page.getByText('read-only', { exact: true })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Files' })).toHaveCount(0);
  await page.getByRole('region', { name: 'Served here' }).getByText('demo:base').click();
  await expect(frame.row('layer 3')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Bookmark this view' })).toHaveCount(0);

  await frame.press('Shift+Q');
  await page.getByRole('dialog').getByText('demo:tuned').click();
  await expect(frame.models).toContainText('demo:tuned');
  expect(refused).toEqual([]);

  await page.evaluate(() => {
    location.hash = 'model=demo:q4';
  });
  await expect(page.getByText(/does not serve that model/)).toBeVisible();
});
