import { expect, test } from './heatmap-page';
import { tensorOf } from './safetensors';

test('the Performance panel lists the jobs in their queues, and polls only while it is on screen', async ({
  page,
  heatmap,
}) => {
  let polls = 0;
  page.on('request', (request) => {
    polls += Number(request.url().endsWith('/performance'));
  });
  await heatmap.show(tensorOf([4096, 64], (index) => index % 7));
  await heatmap.visit({ camera: '1150,32,20' });
  expect(polls).toBe(0);

  await page.getByRole('button', { name: 'Performance', exact: true }).click();
  await expect(page.getByRole('table', { name: 'Queues' }).getByRole('rowheader')).toHaveText(
    'Cursor,Selection,Visible,Prefetch,Analysis,Saved queries,Background,Read,Busy'.split(','),
  );
  const jobs = page.getByRole('table', { name: 'Jobs' }).getByRole('row');
  await expect(jobs.filter({ hasText: /^Tiles.*Visiblecpu/ }).first()).toBeVisible();
  await expect(jobs.filter({ hasText: /^Tiles.*Prefetchcpu/ }).first()).toBeVisible();
  await expect(page.getByRole('table', { name: 'Backends' })).toContainText(/cpu.*Ready/);
  await expect(page.getByRole('table', { name: 'Memory' })).toContainText('of 1.0 GiB');
  await expect(page.getByRole('table', { name: 'Disk cache' })).toContainText('tile-index');
  await page.keyboard.press('ArrowDown');
  await expect(page.locator('.job-table tr:focus')).toHaveAttribute('data-marked');

  // A request that is held shows that the polling stops: it is given up.
  await new Promise((held) => page.route(/\/performance$/, held));
  const givenUp = page.waitForEvent('requestfailed', (request) => request.url().endsWith('/performance'));
  await page.keyboard.press('F4');
  await givenUp;
});
