// docs/guide/remote-server.md
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, writeLayered } from './frame';
import { test } from './project-page';
import { Tunnel } from './tunnel';

const KiB = 1024;

test('work goes on through a forwarded port that drops and comes back', async ({ workbench, frame, project, page }) => {
  const url = new URL(await workbench.start(writeLayered(workbench.folder)));
  const tunnel = new Tunnel(Number(url.port));
  url.port = String(await tunnel.listen());
  // The fixture fails a test on a request to any other port.
  workbench.origins.add(url.origin);

  try {
    await page.goto(url.href);
    await expect(frame.row('layer 1')).toBeVisible();
    expect(tunnel.received).toBeLessThan(800 * KiB);
    tunnel.received = 0;
    await page.reload();
    await expect(frame.row('layer 1')).toBeVisible();
    expect(tunnel.received).toBeLessThan(100 * KiB);

    tunnel.drop();
    await frame.row('layer 1').click();
    await expect(frame.notices).toContainText('The engine does not answer.');
    await expect(frame.status).toContainText('Not connected');
    tunnel.restore();
    // The click takes effect, and nothing has to be tried again.
    await frame.expectAt('layer 1');
    await frame.row('up').click();
    await expect(frame.figure('min')).toHaveText(/^.8$/);
    await expect(frame.heatmap).toBeVisible();
    await expect(page.getByText('The engine does not answer.')).toHaveCount(0);

    // A project stays on the server, and an export comes to the browser.
    await project.answer('Control+s', 'study.tmproj');
    expect(readFileSync(join(workbench.folder, 'study.tmproj'), 'utf8')).toContain('layers.1.up');
    await frame.press('Shift+E');
    const dialog = page.getByRole('dialog', { name: 'Export values' });
    await dialog.getByRole('button', { name: 'CSV' }).click();
    const download = page.waitForEvent('download');
    await dialog.getByRole('button', { name: 'Export' }).click();
    expect(readFileSync(await (await download).path(), 'utf8')).toMatch(/^-8,-7.5,-7,/);
  } finally {
    tunnel.close();
  }
});
