import { join } from 'node:path';
import { expect, lightness, type Picture, type Spot, test } from './heatmap-page';
import { SpacePage } from './space-page';
import { writeRun } from './tmrun';

const [SEQUENCES, HEADS, TOKENS] = [2, 4, 12];
const MODULE = 'model.layers.0.self_attn';
const PROBS = '/layer/0/attn/probs';

/** Head 3 looks at the previous token, and the others at all alike. The second sequence begins with padding. */
function writeAttention(folder: string): string {
  const cells = Array.from({ length: TOKENS * TOKENS }, (_, k) => [Math.floor(k / TOKENS), k % TOKENS] as const);
  const maskOf = (first: number) => cells.map(([query, key]) => Number(first <= key && key <= query));
  const headOf = (first: number, head: number) =>
    maskOf(first).map((allowed, k) => {
      const [query = 0, key] = cells[k] ?? [];
      return allowed && (head === 3 ? Number(key === Math.max(query - 1, first)) : 1 / (query - first + 1));
    });
  const words = (start: string) => Array.from({ length: TOKENS }, (_, k) => (k === 2 ? '<b>x' : ` ${start}${k}`));
  const config = { model_type: 'llama', hidden_size: 8, num_attention_heads: HEADS, num_key_value_heads: 2 };
  const weight = (name: string, rows: number) => ({ name: `${MODULE}.${name}.weight`, dtype: 'F32', shape: [rows, 8] });
  const head = {
    config,
    modules: ['', 'model', 'model.layers', 'model.layers.0', MODULE].map((name) => ({ name, class: 'Attention' })),
    parameters: [weight('q_proj', 8), weight('k_proj', 4), weight('v_proj', 4), weight('o_proj', 8)],
  };
  const tokens = {
    ids: [0, 1].map(() => Array(TOKENS).fill(1)),
    texts: [words('a'), words('b')],
    mask: [0, 1].map((first) => Array.from({ length: TOKENS }, (_, k) => Number(k >= first))),
  };
  return writeRun(join(folder, 'run.tmrun'), head, tokens, [
    {
      module: MODULE,
      kind: 'mask',
      dtype: 'BOOL',
      shape: [SEQUENCES, 1, TOKENS, TOKENS],
      values: [0, 1].flatMap(maskOf),
    },
    {
      module: MODULE,
      kind: 'probs',
      dtype: 'F32',
      shape: [SEQUENCES, HEADS, TOKENS, TOKENS],
      values: [0, 1].flatMap((first) => [0, 1, 2, 3].flatMap((number) => headOf(first, number))),
      device: 'cuda:1',
      strides: [576, 144, 1, 12],
    },
  ]);
}

function middleOf({ width, height }: Picture, query: number, key: number): Spot {
  return { x: ((key + 0.5) * width) / TOKENS, y: ((query + 0.5) * height) / TOKENS };
}

/** How far the lightness varies along a few pixels in a cell's upper part, clear of any printed value. */
function stripesIn(picture: Picture, query: number, key: number): number {
  const { x, y } = middleOf(picture, query - 0.35, key);
  const shades = Array.from({ length: 8 }, (_, k) => lightness(picture.at({ x: x + k, y })));
  return Math.max(...shades) - Math.min(...shades);
}

test('attention opens with all its heads, and a masked cell is told from a zero', async ({
  page,
  workbench,
  heatmap,
}) => {
  await workbench.open(writeAttention(workbench.folder), { node: PROBS });
  const panels = page.locator('.attention-heads > button');
  const queries = page.locator('.attention-ruler.rows').first();
  await expect(panels).toHaveCount(HEADS);
  await expect(queries).toContainText('·a1<b>x·a3');
  await page.getByLabel('Order of the heads').selectOption('previous');
  await expect(panels.first()).toContainText(/head 3\s*KV 1.*prev 100%/);

  await page.getByLabel('batch', { exact: true }).first().fill('1');
  await page.getByLabel('KV group').selectOption('1');
  await expect(panels).toHaveCount(2);
  await expect(queries).toContainText('·b3');
  await expect.poll(() => heatmap.param('kv')).toBe('1');

  await panels.first().click();
  await heatmap.settle();
  await expect(heatmap.legend).toContainText('Masked');
  for (const scale of ['Log', 'Linear']) {
    await heatmap.root.getByRole('button', { name: scale, exact: true }).click();
    await heatmap.settle();
    const picture = await heatmap.picture();
    expect(stripesIn(picture, 8, 3), 'a zero').toBe(0);
    expect(stripesIn(picture, 3, 8), 'a key ahead').toBeGreaterThan(8);
    expect(stripesIn(picture, 8, 0), 'padding').toBeGreaterThan(8);
  }

  const picture = await heatmap.picture();
  await heatmap.plot.hover({ position: middleOf(picture, 8, 3) });
  await expect(heatmap.readout).toContainText(/\[1, 3, 8, 3\] 0\s*query 8\s*·b8\s*key 3\s*·b3/);
  await heatmap.plot.click({ position: middleOf(picture, 2, 8) });
  await expect(heatmap.readout).toContainText(/masked.*query 2\s*<b>x/);
  await expect(page.locator('.inspector')).toContainText(/masked.*cuda:1.*\(576, 144, 1, 12\), not contiguous/);
  await expect.poll(() => heatmap.param('token')).toBe('2');

  await page.getByLabel('Sequence').first().fill('0');
  await expect.poll(() => heatmap.param('matrix')).toBe('3');
});

test('the Tensor Volume shows the slice that a link names, with its tokens and its mask', async ({
  page,
  workbench,
}) => {
  const space = new SpacePage(page, workbench);
  const place = { node: PROBS, form: 'relief', batch: '1', heads: '3', queries: '4:8', keys: '5:9' };
  await space.open(writeAttention(workbench.folder), 'volume', place);
  await expect(page.locator('.faces-legend')).toContainText('Masked');
  const hitOn = async (x: number, z: number) => space.hitAt(await space.project({ x, y: 0.02, z }));
  expect(await hitOn(3.5, 0.5)).toMatchObject({
    cell: { matrix: 7, row: 4, col: 8 },
    notes: ['query ·b4, key ·b8', 'masked'],
  });
  expect(await hitOn(0.5, 3.5)).toMatchObject({ cell: { matrix: 7, row: 7, col: 5 }, notes: ['query ·b7, key ·b5'] });
});
