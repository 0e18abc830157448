import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, largeInAttention, queryProjection, test, writeLlama } from './query-page';

test('the filter follows the typing, and outlives a reload', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.type(`:${largeInAttention}`);
  await expect(queries.palette).toContainText('3 of 79 tensors');
  await expect(frame.listed).toHaveText([10, 11, 12].map((n) => `layer.${n}.attn.q_proj.weight`));
  await expect(frame.row('q_proj.weight')).toHaveCount(3);
  await expect(frame.row('layer 9')).toBeHidden();

  // In one piece, so that the mistake that is shown is of the whole text, and Enter need not wait for it.
  await page.keyboard.insertText(' and (');
  await expect(queries.palette).toContainText(`Still filtered by ${largeInAttention}`);
  await frame.press('Enter');
  await expect(queries.palette).toBeHidden();
  await expect(page).toHaveURL(/absmax\+%3E\+10(&|$)/);

  await page.reload();
  await expect(queries.chip).toContainText(`${largeInAttention}3 of 79 tensors`);
  await expect(frame.listed).toHaveCount(3);
  await queries.chip.getByRole('button', { name: 'Clear the filter' }).click();
  await expect(frame.listed).toHaveCount(79);
  await expect(frame.row('layer 9')).toBeVisible();
  await expect(frame.row('q_proj.weight')).toHaveCount(0);
});

test('Escape restores the filter that was there', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder), { filter: 'layer.index == 3' });
  await queries.chip.getByRole('button', { name: 'layer.index' }).click();
  await expect(queries.palette.getByRole('textbox')).toHaveValue('layer.index == 3');
  await page.keyboard.type('layer.index in 4..5');
  await expect(frame.listed).toHaveCount(12);
  await frame.press('Escape');
  await expect(queries.chip).toContainText('layer.index == 3');
  await expect(frame.listed).toHaveCount(6);
});

test('a filter is completed, and its mistake is underlined', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.type(':tensor.kurt');
  await frame.press('Tab');
  await expect(queries.palette.getByRole('textbox')).toHaveValue('tensor.kurtosis');
  await page.keyboard.type(' > 1 and tensor.absmux > 3');
  await expect(queries.palette.locator('.editor mark').last()).toHaveText('absmux');
  await expect(queries.palette.getByRole('status')).toContainText('absmax');
});

test('a link with a mistaken filter shows the whole model', async ({ workbench, frame, queries }) => {
  await workbench.open(writeLlama(workbench.folder), { filter: 'tensor.absmux >' });
  await expect(queries.chip).toContainText('not applied');
  await expect(frame.listed).toHaveCount(79);
  await expect(frame.row('layer 9')).toBeVisible();
});

test('a selection outside the filter stays, and keys lead to the matches', async ({ workbench, frame }) => {
  await workbench.open(writeLlama(workbench.folder), { filter: largeInAttention, node: queryProjection(2) });
  await expect(frame.heatmap).toBeVisible();
  await expect(frame.view).toContainText('This tensor lies outside the filter');
  await frame.press('F3');
  await frame.expectAt('layer 10', 'attn', 'q_proj.weight');
  await expect(frame.view).not.toContainText('outside the filter');
  await frame.press('Shift+F3');
  await frame.expectAt('layer 12', 'attn', 'q_proj.weight');
});

test('a question becomes TQL, which is edited before it runs', async ({ workbench, frame, queries, page }) => {
  await workbench.open(writeLlama(workbench.folder));
  await queries.type('?ten largest tensors');
  await frame.press('Enter');
  const query = queries.palette.getByRole('textbox', { name: 'Query' });
  await expect(query).toBeFocused();
  await expect(query).toHaveValue(/top 10/);
  await expect(queries.entry).toBeHidden();
  await page.keyboard.type(' | top 1');
  await frame.press('Enter');
  await expect(queries.names).toHaveText(['model.embed_tokens.weight']);

  await queries.type('?bake me a cake');
  await expect(queries.palette).toContainText('Not understood');
  await expect(query).toBeHidden();
  await expect(queries.palette.getByRole('button', { name: /^Ask/ })).toBeHidden();
});

test('a configured endpoint is named, and is asked only on request', async ({ workbench, frame, queries, page }) => {
  const questions: unknown[] = [];
  const endpoint = createServer(async (request, response) => {
    const { messages } = (await json(request)) as { messages: { content: string }[] };
    questions.push(messages.at(-1)?.content);
    response.end(JSON.stringify({ choices: [{ message: { content: 'layer.index == 3' } }] }));
  });
  await once(endpoint.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(endpoint.address() as AddressInfo).port}`;
  workbench.env.TMORPH_LLM_URL = `http://${host}/v1`;
  try {
    await workbench.open(writeLlama(workbench.folder));
    await queries.type('?bake a cake');
    await frame.press('Enter');
    await expect(queries.palette.getByRole('status')).toContainText('“cake”');
    await expect(queries.palette.getByRole('button', { name: `Ask ${host}` })).toBeVisible();
    expect(questions).toEqual([]);

    await frame.press('Control+Enter');
    await expect(queries.palette.getByRole('textbox', { name: 'Query' })).toHaveValue('layer.index == 3');
    await queries.palette.getByRole('textbox', { name: 'Question' }).press('End');
    await page.keyboard.type('s');
    await frame.press('Backspace');
    await queries.palette.getByRole('button', { name: `Ask ${host}` }).click();
    await queries.palette.getByRole('button', { name: 'Use as the filter' }).click();
    await expect(queries.chip).toContainText('6 of 79 tensors');
    expect(questions).toEqual(['bake a cake', 'bake a cake']);
  } finally {
    endpoint.closeAllConnections();
    endpoint.close();
  }
});
