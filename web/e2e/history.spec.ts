import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';
import { expectParam } from './url';

function git(folder: string, ...args: string[]): string {
  const author = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.invalid'];
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...author, ...args], { cwd: folder, env, encoding: 'utf8' }).trim();
}

function commit(folder: string, title: string, scale: number): string {
  writeSafetensors(join(folder, 'model.safetensors'), { w: tensorOf([4, 4], (index) => scale * index) });
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '-m', title);
  return git(folder, 'rev-parse', 'HEAD');
}

test('a branch that moves marks the model and its note, and offers the diff', async ({ workbench, frame, page }) => {
  const folder = join(workbench.folder, 'weights');
  mkdirSync(folder);
  git(folder, 'init', '--quiet', '--initial-branch=main');
  const first = commit(folder, 'Start', 1);
  const second = commit(folder, '<b>Train</b>', 2);
  const at = (revision: string) => `git:${folder}@${revision}`;

  await workbench.open('git:weights@main', { node: 'w' });
  await frame.expectAt('w');
  await page.keyboard.press('n');
  await page.getByRole('dialog').getByRole('textbox').fill('Hot');
  await page.keyboard.press('Control+Enter');
  await expect(frame.inspector).toContainText('Hot');
  await expect(frame.inspector).not.toContainText('stale');

  const third = commit(folder, 'Train more', 3);
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await expect(frame.notices).toContainText(`The branch main has moved past the pin ${second.slice(0, 7)}`);
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(frame.notices).toBeHidden();
  await frame.inspector.getByRole('button', { name: 'Show what changed' }).click();
  await expectParam(page, 'model', `${at(second)} .. ${at(third)}`);

  await page.goBack();
  await page.getByRole('button', { name: 'stale', exact: true }).click();
  const history = page.getByRole('dialog', { name: 'History' });
  await expect(history.getByRole('button', { name: /<b>Train<\/b>/ })).toContainText('pinned');
  await history.getByRole('button', { name: /Start/ }).click();
  await expectParam(page, 'model', `${at(first)} .. ${at(second)}`);
});

test('the weights are hashed when the user says so', async ({ workbench, frame, page }) => {
  const file = join(workbench.folder, 'model.safetensors');
  writeSafetensors(file, { w: tensorOf([4, 4], (index) => index) });
  await workbench.open(file, { node: 'w' });
  await frame.expectAt('w');
  await frame.search('> commit pin');
  const history = page.getByRole('dialog', { name: 'History' });
  await expect(history).toContainText('only their content pins them');
  await history.getByRole('button', { name: /Hash the weights/ }).click();
  await expect(history).toContainText(`sha256:${createHash('sha256').update(readFileSync(file)).digest('hex')}`);
});
