import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from './frame';

test('with no plugins, the list says how to add one', async ({ workbench, frame, page }) => {
  await workbench.open();
  await expect(page.getByRole('region', { name: 'Files' })).toBeVisible();
  await frame.search('>list the plugins');
  await expect(page.getByRole('dialog', { name: 'Plugins' })).toContainText('tmorph plugin add FILE');
});

test('a plugin that traps is named in Problems and in the list', async ({ workbench, page }) => {
  const env = { TMORPH_CONFIG: join(workbench.folder, '.config'), TMORPH_CACHE: join(workbench.folder, '.cache') };
  for (const name of ['sound', 'traps']) {
    const module = join(import.meta.dirname, '../../testdata/plugins/faulty', `${name}.wasm`);
    execFileSync(process.env.TMORPH_BINARY ?? 'tmorph', ['plugin', 'add', module], { env: { ...process.env, ...env } });
  }
  workbench.args.push('--read-only');
  await workbench.open('demo:base', { model: 'demo:base', node: 'model.norm.weight' });

  await page.getByRole('button', { name: '1 problem' }).click();
  await page.getByRole('toolbar', { name: 'Findings' }).getByText('plugin traps').click();
  const list = page.getByRole('dialog', { name: 'Plugins' });
  await expect(list.getByRole('region', { name: 'traps' })).toContainText('trapped (unreachable)');
  await expect(list.getByRole('region', { name: 'sound' })).toContainText('ready');
});
