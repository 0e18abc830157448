import { join } from 'node:path';
import type { Face } from '../src/api/types';
import { type TestTensor, tensorOf, writeSafetensors } from './safetensors';
import { type Drawn, expect, type Pixel, type SpacePage, test } from './space-page';
import { expectParam, hashOf } from './url';

const SIDE = 16;
const EXPERTS = 6;

/** Two layers of experts. The queries of layer n hold n + index ÷ 4, and all else lies within ±1. */
function writeMixture(folder: string, shift = 0): string {
  const tensors: Record<string, TestTensor> = {};
  const add = (name: string): void => {
    const seed = Object.keys(tensors).length + 1;
    tensors[`model.${name}.weight`] = tensorOf([SIDE, SIDE], (index) => Math.sin(seed * index * index + shift));
  };
  add('embed_tokens');
  for (const layer of [0, 1]) {
    const parts = Array.from({ length: EXPERTS }, (_, expert) => [`experts.${expert}.up`, `experts.${expert}.down`]);
    for (const name of ['self_attn.k', 'self_attn.v', 'self_attn.o', ...parts.flat().map((part) => `mlp.${part}`)]) {
      add(`layers.${layer}.${name}_proj`);
    }
    tensors[`model.layers.${layer}.mlp.gate.weight`] = tensorOf([EXPERTS, SIDE], Math.sin);
    tensors[`model.layers.${layer}.self_attn.q_proj.weight`] = tensorOf([SIDE, SIDE], (index) => layer + index / 4);
  }
  return writeSafetensors(join(folder, 'model.safetensors'), tensors);
}

function expertAt(expert: number): string {
  return `/layer/0/moe/expert/${expert}`;
}

/** What a view draws closed of a node: itself, or what lies in it. */
function piecesOf(address: string, solids: readonly Drawn[]): Drawn[] {
  return solids.filter((solid) => !solid.isOpen && `${solid.address}/`.startsWith(`${address}/`));
}

async function litExperts(space: SpacePage): Promise<number[]> {
  const solids = await space.solids();
  const isLit = ({ emphasis }: Drawn) => emphasis === 'selected' || emphasis === 'holds-selected';
  return [...Array(EXPERTS).keys()].filter((expert) => piecesOf(expertAt(expert), solids).some(isLit));
}

async function addressesWith(space: SpacePage, emphasis: Drawn['emphasis']): Promise<string[]> {
  const solids = (await space.solids()).filter((solid) => !solid.isOpen && solid.emphasis === emphasis);
  return solids.map(({ address }) => address).sort();
}

test('a selection made in any view or the Outliner shows in every other', async ({ space, frame, page, workbench }) => {
  const views = ['Architecture', 'Layer Stack', 'Parameter Map', 'Expert Galaxy'];
  await space.open(writeMixture(workbench.folder), 'architecture', { node: '/layer/0/moe' });
  await frame.row('moe').locator('[data-twisty]').click();
  await frame.row('expert 0').click();
  await expectParam(page, 'node', expertAt(0));

  // Each view adds an expert of its own. So two rounds show each view's choice to every other view.
  const chosen = [0];
  for (const [step, view] of [...views, ...views.slice(0, -1)].entries()) {
    await space.show(view);
    await expect.poll(() => litExperts(space), view).toEqual(chosen);
    if (step < views.length) {
      const expert = step + 1;
      const [piece] = piecesOf(expertAt(expert), await space.solids());
      await space.click(piece?.id ?? expertAt(expert), ['Shift']);
      await expectParam(page, 'node', piece?.address ?? '');
      chosen.push(expert);
      const row = frame.tree.getByRole('treeitem', { selected: true }).and(page.locator('[aria-current=true]'));
      await expect(row).toHaveAttribute(
        'aria-label',
        piece?.address === expertAt(expert) ? `expert ${expert}` : /_proj/,
      );
      await expect(frame.tree.getByRole('treeitem', { name: /^expert/, selected: true }).first()).toHaveText(
        /expert 0/,
      );
    }
  }
  await expect(frame.row(`expert ${EXPERTS - 1}`)).toHaveAttribute('aria-selected', 'false');

  await frame.row('expert 0').click();
  await space.press('Shift+Y');
  await expect.poll(() => litExperts(space)).toEqual([...Array(EXPERTS).keys()]);
});

test('the Diff view and the change map share the selection with the other views of a pair', async ({
  space,
  frame,
  page,
  workbench,
}) => {
  const [a, b] = [0, 0.1].map((shift) => writeMixture(join(workbench.folder, `shifted-${shift}`), shift));
  await space.open(`${a} .. ${b}`, 'layerstack', { node: expertAt(0) });
  const addExpert = async (expert: number): Promise<void> => {
    const [piece] = piecesOf(expertAt(expert), await space.solids());
    await space.click(piece?.id ?? expertAt(expert), ['Shift']);
    await expectParam(page, 'node', piece?.address ?? '');
  };
  await addExpert(1);
  await space.show('Diff');
  await expect.poll(() => litExperts(space)).toEqual([0, 1]);
  await addExpert(2);
  await space.show('Parameter Map');
  await expect.poll(() => litExperts(space)).toEqual([0, 1, 2]);

  await frame.press('Shift+O');
  const key = '/layer/1/attn/k/weight';
  await page.getByRole('button', { name: 'layer.1.attn.k_proj.weight:' }).click();
  await expectParam(page, 'node', key);
  await space.press('1');
  await space.show('Diff');
  await expect.poll(() => addressesWith(space, 'selected')).toEqual([key, `${key}/a`, `${key}/b`]);
  await space.click('/layer/0/attn/v/weight/b');
  await expectParam(page, 'node', '/layer/0/attn/v/weight/b');
});

test('links, boxes and lassos select, and hiding leaves the selection', async ({ space, frame, page, workbench }) => {
  const [query, key] = ['/layer/0/attn/q/weight', '/layer/0/attn/k/weight'];
  const queries = [query, '/layer/1/attn/q/weight'];
  await space.open(writeMixture(workbench.folder), 'layerstack', { node: query });
  const selection = frame.inspector.getByRole('region', { name: 'Selection' });

  await space.press('Shift+K');
  await expectParam(page, 'selected', '/layer/0..1/attn/q/weight');
  await expect.poll(() => addressesWith(space, 'selected')).toEqual(queries);
  await expect(selection.locator('[data-figure="max"] dd')).toHaveText('64.75');
  await expect(selection.locator('[data-figure="mean"] dd')).toHaveText('32.375');
  await expect(frame.row('layer 1').getByRole('img', { name: 'Holds some of the selection' })).toBeVisible();

  await space.press('/');
  await expect.poll(() => addressesWith(space, 'plain')).toEqual([]);
  await expect(page.getByRole('region', { name: 'Isolated' })).toContainText('2 tensors');
  await space.press('/', 'h');
  await expect.poll(() => addressesWith(space, 'selected')).toEqual([]);
  expect(await space.emphasisOf(key)).toBe('plain');
  expect(hashOf(page).selected).toBe('/layer/0..1/attn/q/weight');
  await frame.row('q_proj.weight').getByRole('img', { name: 'Hidden' }).click();
  await expect.poll(() => addressesWith(space, 'selected')).toEqual([query]);
  await space.press('Shift+H');

  const middleOf = async (address: string): Promise<Pixel> => {
    const { min, max } = (await space.solid(address)) as Drawn;
    return space.project({ x: (min.x + max.x) / 2, y: (min.y + max.y) / 2, z: (min.z + max.z) / 2 });
  };
  const round = ({ x, y }: Pixel, ...corners: [number, number][]) =>
    corners.map(([right, down]) => ({ x: x + right, y: y + down }));
  await space.press('Shift+X');
  await space.drag(round(await middleOf(key), [-4, -4], [4, 4]));
  await expectParam(page, 'node', key);
  await expect(selection).toBeHidden();
  await space.press('Shift+Z');
  await page.keyboard.down('Shift');
  await space.drag(round(await middleOf(query), [-8, -4], [8, -4], [0, 6]));
  await page.keyboard.up('Shift');
  await expectParam(page, 'selected', `${query};${key}`);

  await frame.press('2');
  await expect(frame.listed).toHaveText(['layer.0.attn.q_proj.weight', 'layer.0.attn.k_proj.weight']);
  await frame.press('Alt+ArrowLeft');
  await expect(selection).toBeHidden();
  await page.goto(`${page.url()}&filter=absmax>2`);
  await expect.poll(() => addressesWith(space, 'plain')).toEqual(queries);
  expect(await space.emphasisOf('/layer/1/attn/k/weight')).toBe('dimmed');
});

test('picking, Measure and Probe reach single values', async ({ space, frame, page, workbench }) => {
  const query = '/layer/1/attn/q/weight';
  await space.open(writeMixture(workbench.folder), 'architecture', { node: query });
  await space.press('f');
  const face = (await space.solid(query))?.face as Face;
  const [first, second] = [await space.cellOn(face, 5, 9), await space.cellOn(face, 12, 6)];

  await space.press('Shift+M');
  await space.click(first);
  await space.click(second);
  const measurement = page.getByRole('region', { name: 'Measurement' });
  await expect(measurement.locator('dl div')).toHaveText(['row+7 (5 → 12)', 'column−3 (9 → 6)', 'value+27.25']);
  await space.press('Shift+P');
  await space.click(first);
  await expect(page.getByRole('region', { name: 'Probes' })).toHaveText(/q_proj.weight\[5, 9\]23\.25$/);
  expect(hashOf(page).cell).toBeUndefined();

  await space.press('Escape');
  await expect(measurement).toBeHidden();
  await space.click(second);
  await expectParam(page, 'cell', '12,6');
  await expect(frame.inspector).toContainText('50.5');
  await space.press('Shift+X');
  await space.drag([first, second]);
  await expectParam(page, 'region', '0,5,6,8,4');
});

/** Where a value's bar can be pointed at in a relief, and a corner of its top. */
async function barOf(space: SpacePage, row: number, col: number): Promise<{ pixel: Pixel; corner: Pixel }> {
  const found = await space.ask(
    (stage, wanted) => {
      const { width = 0, height = 0 } = stage.frame() ?? {};
      for (let y = 0; y < height; y += 8) {
        for (let x = 0; x < width; x += 8) {
          const { cell, box } = stage.pick(x, y) ?? {};
          if (box && cell?.row === wanted.row && cell.col === wanted.col) {
            return box;
          }
        }
      }
      return undefined;
    },
    { row, col },
  );
  if (!found) {
    throw new Error(`[${row}, ${col}] is not in view`);
  }
  const { min, max } = found;
  const middle = { x: (min.x + max.x) / 2, y: max.y, z: (min.z + max.z) / 2 };
  return { pixel: await space.project(middle), corner: await space.project(max) };
}

test('the views of one tensor share a value with each other, and its tensor with the rest', async ({
  space,
  frame,
  page,
  workbench,
}) => {
  const weight = `${expertAt(2)}/up/weight`;
  await space.open(writeMixture(workbench.folder), 'matmul', { node: weight, lens: 'ortho' });
  await space.click(await space.cellOn((await space.solid(weight))?.face as Face, 12, 6));
  await expectParam(page, 'cell', '12,6');
  await expect(frame.row('up_proj.weight')).toHaveAttribute('aria-selected', 'true');

  await space.show('Volume');
  await space.press('8');
  const [first, second] = [await barOf(space, 12, 6), await barOf(space, 3, 11)];
  expect([await space.hasAccentAt(first.corner), await space.hasAccentAt(second.corner)]).toEqual([true, false]);
  await space.click(second.pixel);
  await expectParam(page, 'cell', '3,11');

  // The weight is stored as [out, in], so its row is the product's column.
  await space.show('MatMul');
  await expect(page.getByRole('spinbutton', { name: 'j', exact: true })).toHaveValue('3');
  for (const view of ['Architecture', 'Layer Stack', 'Parameter Map', 'Expert Galaxy']) {
    await space.show(view);
    await expect.poll(() => litExperts(space), view).toEqual([2]);
  }

  await space.click(expertAt(4));
  await space.show('MatMul');
  await expect
    .poll(() => addressesWith(space, 'selected'))
    .toEqual([`${expertAt(4)}/down/weight`, `${expertAt(4)}/up/weight`]);
});
