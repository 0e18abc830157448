import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { test as base, expect, type FramePage } from './frame';
import { Gate } from './gate';
import { tensorOf, writeSafetensors } from './safetensors';

/** Three layers of one 8 × 8 matrix, in which every value is the same. */
function writeLevel(folder: string, name: string, value: number, cols = 8): string {
  const layers = [0, 1, 2].map((layer) => [`layers.${layer}.up`, tensorOf([8, cols], () => value)]);
  return writeSafetensors(join(folder, `${name}.safetensors`), Object.fromEntries(layers));
}

class EditorPage {
  readonly panel: Locator;
  readonly graph: Locator;

  constructor(
    private readonly page: Page,
    private readonly frame: FramePage,
  ) {
    this.panel = page.locator('.pane[aria-label=Recipe]');
    this.graph = page.getByRole('listbox', { name: 'Nodes' });
  }

  button(name: string): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  box(name: string): Locator {
    return this.graph.getByRole('option', { name, exact: true });
  }

  async start(template: string, other: string): Promise<void> {
    await this.button('Morph').click();
    await this.button(template).click();
    await this.page.keyboard.type(other);
    await this.frame.press('Enter');
  }

  async fill(label: string, text: string): Promise<void> {
    await this.panel.getByRole('textbox', { name: label, exact: true }).fill(text);
    await this.frame.press('Enter');
  }

  async drag(from: Locator, to: Locator): Promise<void> {
    await from.hover();
    await this.page.mouse.down();
    await to.hover({ force: true });
    await this.page.mouse.up();
  }

  /** The URL follows an edit by up to 120 ms, and a reload takes it as it was before the page is told. */
  async reload(): Promise<void> {
    await this.page.evaluate(() => dispatchEvent(new Event('beforeunload')));
    await this.page.reload();
  }

  /** The tensors hold one value, or few, so the extremes tell what the morph is. */
  async expectValues(least: number, greatest = least): Promise<void> {
    await expect(this.frame.figure('min')).toHaveText(String(least));
    await expect(this.frame.figure('max')).toHaveText(String(greatest));
  }
}

const test = base.extend<{ editor: EditorPage }>({
  editor: async ({ page, frame, workbench }, use) => {
    writeLevel(workbench.folder, 'ten', 10);
    await workbench.open(writeLevel(workbench.folder, 'two', 2), { node: 'layers.1.up' });
    await use(new EditorPage(page, frame));
  },
});

test.use({ viewport: { width: 1100, height: 700 }, reducedMotion: 'reduce' });

test('a slider changes the figures while it is dragged, in place, as one step', async ({ editor, frame, page }) => {
  await editor.start('SLERP with a gradient', 'ten.safetensors');
  await expect(frame.inspector.getByRole('region', { name: 'Steps' })).toContainText('t 0.9');
  await editor.button('Vary t with depth').click();
  await editor.fill('t', '0.5');
  await editor.expectValues(6);
  await frame.search('layers.2.up');
  await frame.expectAt('layer 2', 'up');
  await expect(page.locator('.heatmap')).toHaveAttribute('aria-busy', 'false');
  await editor.expectValues(6);

  const entries = await page.evaluate(() => history.length);
  const watch = await page.evaluateHandle(() => {
    const seen = { waits: 0, kept: [...document.querySelectorAll('.heatmap canvas, .outliner, .inspector')] };
    const look = () => {
      seen.waits += document.querySelectorAll(':is(.stage, .inspector, .recipe) :is(.state, .problem)').length;
    };
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    return seen;
  });
  const { x = 0, y = 0, width = 0 } = (await editor.panel.getByRole('slider').boundingBox()) ?? {};
  await page.mouse.move(x + width / 2, y + 5);
  await page.mouse.down();
  await page.mouse.move(x - 20, y + 5, { steps: 2 });
  await editor.expectValues(2);
  await page.mouse.move(x + width + 20, y + 5, { steps: 2 });
  await editor.expectValues(10);
  await page.mouse.up();
  expect(await watch.evaluate(({ waits, kept }) => [waits, kept.every((each) => each.isConnected)])).toEqual([0, true]);
  expect(await page.evaluate(() => history.length)).toBe(entries);

  await frame.press('Control+z');
  await editor.expectValues(6);
  await frame.press('Control+Shift+z');
  await editor.expectValues(10);
  // Back leaves the tensor, and keeps the edits.
  await page.goBack();
  await frame.expectAt('layer 1', 'up');
  await editor.expectValues(10);
  await editor.reload();
  await editor.expectValues(10);
  await expect(page.locator('body')).not.toContainText('morph:');
});

test('nodes are added, wired, scoped and deleted, and a mistake keeps the last model', async ({
  editor,
  frame,
  page,
}) => {
  await editor.start('Blend', 'ten.safetensors');
  await editor.expectValues(6);
  await editor.box('linear').click();
  await frame.press('Shift+A');
  await page.keyboard.type('scale');
  await frame.press('Enter');
  await editor.fill('factor', '3');
  await editor.expectValues(18);

  await frame.search('[1, 2]');
  await expect(page).toHaveURL(/cell=1,2/);
  await editor.button('Use the selection').click();
  await editor.expectValues(6, 18);

  await editor.drag(editor.box('scale').locator('.outlet'), editor.box('linear'));
  await expect(editor.panel.getByRole('alert')).toContainText('cycle');
  await editor.drag(editor.box('ten').locator('.outlet'), editor.box('scale'));
  await editor.expectValues(10, 30);

  await editor.button('Disconnect Operand').click();
  await expect(editor.box('scale')).toHaveClass(/faulty/);
  await editor.reload();
  await expect(editor.panel.getByRole('alert')).toContainText('takes 1 operand, and has 0');
  await editor.expectValues(10, 30);
  await editor.panel.getByRole('combobox', { name: 'Operand' }).selectOption('linear');
  await editor.expectValues(6, 18);
  await editor.box('scale').click();
  await frame.press('x');
  await editor.expectValues(6);
});

test('a policy is offered as a cure, and the change from an input follows a rule', async ({
  editor,
  frame,
  workbench,
}) => {
  await editor.start('Task arithmetic', writeLevel(workbench.folder, 'narrow', 4, 4));
  await editor.button('Work on the overlap').click();
  await editor.expectValues(2, 4);

  await editor.panel.getByRole('button', { name: 'Compare', exact: true }).click();
  await editor.button('Compare the morph with two').click();
  await expect(frame.figure('max_change')).toHaveText('2');
  await editor.button('Add a rule to weight of narrow').click();
  await editor.fill('Filter of weight of narrow, rule 1', 'layers.1.');
  await editor.fill('weight of narrow, rule 1', '2.5');
  await expect(frame.figure('max_change')).toHaveText('5');
  await frame.press(']');
  await expect(frame.figure('max_change')).toHaveText('2');
});

/** Replaces the folder, and presses Stop when the model is written but the page does not know it yet. */
async function stopTooLate(page: Page, editor: EditorPage): Promise<void> {
  const [written, cancelled] = [new Gate(), new Gate()];
  await page.route('**/morph/write', async (route) => {
    const response = await route.fetch();
    written.open();
    await cancelled.opened;
    await route.fulfill({ response });
  });
  await page.route('**/internal/status', async (route) => {
    const tasks = [{ id: 1, label: 'Writing out', done: 9, total: 10, isJob: true }];
    await route.fulfill({ json: { ...(await (await route.fetch()).json()), tasks } });
  });
  await page.route('**/jobs/cancel', (route) => route.fulfill({ json: {} }).then(cancelled.open));
  await editor.button('Replace it').click();
  await written.opened;
  await editor.button('Stop writing').click();
  await expect(page.getByRole('dialog')).toContainText('The model is written');
  await page.unrouteAll({ behavior: 'wait' });
}

test('a morph is saved, written, replaced only on request, and reported in spite of a late stop', async ({
  editor,
  frame,
  page,
  workbench,
}) => {
  await editor.start('Blend', 'ten.safetensors');
  const state = editor.panel.getByRole('status');
  await expect(state).toHaveText('not saved');
  await editor.drag(editor.box('linear').locator('header'), editor.box('two').locator('header'));
  await frame.press('Control+s');
  await page.getByRole('textbox', { name: 'Path' }).fill('mix.json');
  await frame.press('Enter');
  await expect(state).toHaveText('mix.jsonsaved');
  const { inputs, layout } = JSON.parse(readFileSync(join(workbench.folder, 'mix.json'), 'utf8'));
  expect(inputs.ten).toEqual({ model: expect.stringContaining('ten.safetensors'), content: expect.any(String) });
  expect(layout.linear).toEqual(layout.two);

  const dialog = page.getByRole('dialog', { name: 'Materialise' });
  const write = async () => {
    await editor.button('Materialise…').click();
    await dialog.getByRole('textbox', { name: 'Folder' }).fill('out');
    await frame.press('Enter');
  };
  await write();
  await editor.button('Close').click();
  expect(existsSync(join(workbench.folder, 'out', 'recipe.json'))).toBe(true);

  await editor.fill('weight of ten', '1.5');
  await expect(state).toContainText('not saved');
  await write();
  await editor.button('Replace it').waitFor();
  await stopTooLate(page, editor);
  await editor.button('Open it').click();
  await expect(frame.models).toHaveText('out');
  await editor.expectValues(8);
});

test('the start page leads to a morph of the demos, and to one of pasted YAML', async ({ workbench, frame, page }) => {
  const editor = new EditorPage(page, frame);
  await workbench.open();
  await page.getByRole('button', { name: /Merge or edit models/ }).click();
  await editor.button('Stack layers').click();
  await editor.button('Try it on the demos').click();
  await expect(editor.box('stack')).toContainText('layers 0–2');
  await expect(frame.row('layer 5')).toBeVisible();
  await expect(page.locator('.workspace-tab[aria-pressed=true]')).toHaveText('Morph');

  await frame.search('> paste mergekit');
  const text = page.getByRole('textbox', { name: 'Recipe' });
  const yaml = 'merge_method: slerp\nbase_model: demo:base\nmodels: [{model: "demo:base"}, {model: "demo:tuned"}]\n';
  await text.fill(`${yaml}paramters: {t: 0.25}`);
  await frame.press('Control+Enter');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('paramters');
  await text.fill(`${yaml}parameters: {t: 0.25}`);
  await frame.press('Control+Enter');
  await expect(editor.panel.getByRole('textbox', { name: 't', exact: true })).toHaveValue('0.25');
});
