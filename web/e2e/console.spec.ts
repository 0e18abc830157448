import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StandInHub } from './hub';
import { expect, largeInAttention, queryProjection, test, writeLlama } from './query-page';
import { tensorOf, writeSafetensors } from './safetensors';

test('a condition lists tensors, whose rows select and sort', async ({ workbench, frame, queries }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.run(largeInAttention);
  await expect(queries.names).toHaveText([10, 11, 12].map(queryProjection));
  await expect(queries.entry.locator('math mn')).toHaveText('10');

  await frame.press('ArrowDown', 'ArrowDown');
  await frame.expectAt('layer 11', 'attn', 'q_proj.weight');
  await frame.press('Escape');
  await expect(queries.prompt).toBeFocused();

  await queries.entry.getByRole('columnheader', { name: 'absmax' }).getByRole('button').click();
  await expect(queries.names).toHaveText([12, 11, 10].map(queryProjection));
  await queries.names.last().click();
  await frame.expectAt('layer 10', 'attn', 'q_proj.weight');
  await expect(queries.entry.getByRole('row').last()).toHaveAttribute('aria-current', 'true');

  await queries.entry.getByRole('button', { name: 'Filter' }).click();
  await expect(queries.chip).toContainText('3 of 79 tensors');
});

test('a tensor, a value and an expression each open in the view', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.run('model["layer.12"].tensor("*.q_proj.weight")');
  await frame.expectAt('layer 12', 'attn', 'q_proj.weight');

  await queries.run(`model["${queryProjection(7)}"].largest(1)`);
  await queries.entry.getByRole('cell', { name: '8', exact: true }).click();
  await frame.expectAt('layer 7', 'attn', 'q_proj.weight', '[1, 2]');

  await queries.run('model["layer.12.attn.q_proj"] - model["layer.2.attn.q_proj"]');
  await expect(frame.figure('max')).toHaveText('10');
  await expect(frame.inspector.locator('.inspector-title h2 math')).toBeVisible();
  await expect(page).toHaveURL(/node=%3D/);
  await page.reload();
  await expect(frame.heatmap).toBeVisible();
  await expect(frame.tree.getByRole('treeitem', { selected: true })).toContainText('layer.2.attn.q_proj');
  await expect(frame.breadcrumb).toContainText('layer.2.attn.q_proj');
  await expect(page).toHaveTitle(/layer\.2\.attn\.q_proj/);
});

test('the prompt completes, takes several lines and remembers', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.showConsole();
  await queries.prompt.pressSequentially('tensor.kurt');
  await expect(page.getByRole('option', { selected: true })).toContainText('kurtosis');
  await frame.press('Tab');
  await expect(queries.prompt).toHaveValue('tensor.kurtosis');
  await page.keyboard.type(' > 1');
  await frame.press('Shift+Enter');
  await page.keyboard.type('and absmux > 1');
  await frame.press('Enter');
  await expect(queries.entry.getByRole('alert')).toContainText(/Line 2, column 5.*absmax/);
  await expect(queries.entry.locator('mark')).toHaveText('absmux');
  await queries.run('top 1 by absmax');
  await expect(queries.names).toHaveText(['model.layers.12.mlp.up_proj.weight']);

  await page.reload();
  await queries.showConsole();
  await queries.prompt.press('ArrowUp');
  await expect(queries.prompt).toHaveValue('top 1 by absmax');
  await frame.press('ArrowUp');
  await expect(queries.prompt).toHaveValue('tensor.kurtosis > 1\nand absmux > 1');
});

test('every example of the empty Console runs', async ({ workbench, queries }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.showConsole();
  const examples = queries.console.getByRole('navigation').getByRole('button');
  for (let index = 0; index < 5; index++) {
    await expect(examples).toHaveCount(5);
    await examples.nth(index).click();
    await expect(queries.names.first()).toBeVisible();
    await queries.console.getByRole('button', { name: 'Clear the Console' }).click();
  }
});

test('a long result is paged and copied whole, and names stay text', async ({
  workbench,
  frame,
  queries,
  page,
  context,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const names = ['<img src=x>', '=1+1', ...Array.from({ length: 248 }, (_, n) => `t${n}`)];
  const tensors = Object.fromEntries(names.map((name, n) => [name, tensorOf([2], () => n - 2)]));
  await workbench.open(writeSafetensors(join(workbench.folder, 'many.safetensors'), tensors));
  await queries.run('name != "<b>" | sort min | select name, min');
  await expect(queries.names).toHaveText(names.slice(0, 100));
  await expect(queries.entry.locator('math')).toContainText('<b>');
  await expect(queries.console.locator('img, b')).toHaveCount(0);

  await queries.entry.getByRole('button', { name: 'Next rows' }).click();
  await expect(queries.entry).toContainText('101–200 of 250');
  await expect(queries.names).toHaveText(names.slice(100, 200));

  await queries.entry.getByRole('button', { name: 'CSV' }).click();
  await expect(frame.status).toContainText('Copied 250 rows');
  const lines = (await page.evaluate(() => navigator.clipboard.readText())).trimEnd().split('\n');
  expect(lines.slice(0, 3)).toEqual(['name,min', '<img src=x>,-2', "'=1+1,-1"]);
  expect(lines).toHaveLength(251);
});

test('a download is confirmed first, can be cancelled, and decides the filter', async ({
  workbench,
  frame,
  queries,
}) => {
  const tensors = { a: tensorOf([4096, 4096], () => 1), b: tensorOf([4096, 4096], () => 2) };
  const hub = new StandInHub(readFileSync(writeSafetensors(join(workbench.folder, 'upload'), tensors)));
  Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
  try {
    await workbench.open(StandInHub.repository, { filter: 'absmax > 1' });
    await expect(queries.chip).toContainText('0 of 2 tensors2 undecided');
    hub.sent = 0;
    await queries.run('absmax > 1');
    await expect(queries.entry.getByRole('alert')).toContainText('128 MiB');
    expect(hub.sent).toBe(0);

    hub.mood = 'stalling';
    await frame.press('Enter');
    await queries.entry.getByRole('button', { name: 'Cancel' }).and(queries.entry.locator('header *')).click();
    await expect(queries.entry).toContainText('cancelled');

    hub.mood = 'serving';
    await queries.run('absmax > 1');
    await queries.entry.getByRole('button', { name: 'Go on' }).click();
    await expect(queries.names).toHaveText(['b']);
    await expect(queries.chip).toContainText(/1 of 2 tensors$/);
    await expect(frame.row('b')).toBeVisible();
    await expect(frame.row('a')).toBeHidden();
  } finally {
    hub.close();
  }
});

test('the prompt still takes keys after the palette, and hands it a question', async ({
  workbench,
  frame,
  queries,
  page,
}) => {
  await workbench.open('demo:base');
  await queries.run('numel == 16');
  await frame.search('1 qproj');
  await frame.expectAt('layer 1', 'attn', 'q_proj.weight');
  await page.keyboard.type('? ten largest tensors');
  await expect(queries.prompt).toHaveValue('? ten largest tensors');
  await frame.press('Enter');
  await expect(page.locator('dialog.palette')).toContainText('top 10');
});
