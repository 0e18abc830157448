import { join } from 'node:path';
import { expect, test, writeLayered } from './frame';
import { tensorOf, writeSafetensors } from './safetensors';

test('the Outliner is worked from the keyboard, and Back skips what was only passed', async ({ workbench, frame }) => {
  await workbench.open(writeLayered(workbench.folder));
  await expect(frame.row('layer 1')).toBeVisible();
  await frame.press('ArrowDown', 'ArrowDown', 'ArrowRight');
  await expect(frame.row('down')).toBeVisible();
  await frame.press('ArrowRight');
  await frame.expectAt('layer 1', 'down');
  await frame.press('Enter');
  await expect(frame.heatmap).toBeVisible();

  await frame.press('ArrowLeft', 'ArrowLeft');
  await frame.expectAt('layer 1');
  await expect(frame.row('down')).toBeHidden();
  await frame.press('End');
  await frame.expectAt('layer 2');

  await frame.press('Alt+ArrowLeft');
  await frame.expectAt('layer 1', 'down');
  await expect(frame.row('down')).toHaveAttribute('aria-selected', 'true');
  await frame.press('Alt+ArrowLeft');
  await frame.expectAt();
  await frame.press('Alt+ArrowRight');
  await frame.expectAt('layer 1', 'down');
});

test('keys step through the layers and up the tree', async ({ workbench, frame }) => {
  await workbench.open(writeLayered(workbench.folder), { node: 'layers.0.up' });
  await expect(frame.figure('min')).toHaveText('-4');
  await frame.press(']');
  await frame.expectAt('layer 1', 'up');
  await expect(frame.figure('min')).toHaveText('-8');
  await frame.press('u');
  await frame.expectAt('layer 1');
  await frame.press('[');
  await frame.expectAt('layer 0');
  await frame.press('Shift+U');
  await frame.expectAt();
});

test('search reaches nodes, values and commands', async ({ workbench, frame, page }) => {
  await workbench.open(writeLayered(workbench.folder));
  await expect(frame.tree).toBeVisible();
  await frame.search('2 down');
  await frame.expectAt('layer 2', 'down');
  await frame.search('layers.1.up[-1, 2]');
  await frame.expectAt('layer 1', 'up', '[3, 2]');
  await frame.search('[0, 1]');
  await frame.expectAt('layer 1', 'up', '[0, 1]');

  await frame.search('[9, 9]');
  await expect(frame.notices).toContainText('outside the shape');
  await frame.expectAt('layer 1', 'up', '[0, 1]');

  await frame.search('>swdrklght');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'light');
  await frame.press('Control+p');
  await page.keyboard.type('no such thing');
  await expect(page.getByRole('listbox')).toHaveText('Nothing matches.');
});

test('a copied link restores the view in another tab', async ({ workbench, frame, page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await workbench.open(writeLayered(workbench.folder), { node: 'layers.2.up[1, 2]' });
  await frame.inspector.getByRole('button', { name: 'Full' }).click();
  await frame.press('l');
  await expect(frame.status).toContainText('Copied the link');

  const other = await context.newPage();
  await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(other.locator('output')).toHaveText('-4.5');
  await expect(other.getByRole('button', { name: 'Full' })).toHaveAttribute('aria-pressed', 'true');
  await expect(other.getByRole('treeitem', { selected: true })).toHaveAccessibleName('up');
});

test('a link to a node that does not exist still opens its model', async ({ workbench, frame, page }) => {
  await workbench.open(writeLayered(workbench.folder), { node: 'layers.7.up' });
  await expect(frame.notices).toContainText('layers.7.up');
  await frame.expectAt();
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(frame.notices).toBeHidden();
});

test('the table sorts and pages, and the URL keeps both', async ({ workbench, frame, page }) => {
  // 7 and 250 share no factor, so each value from 0 to 249 comes once.
  const tensors = Array.from({ length: 250 }, (_, n) => [`t${n}`, tensorOf([2], () => (7 * n) % 250)]);
  await workbench.open(writeSafetensors(join(workbench.folder, 'many.safetensors'), Object.fromEntries(tensors)));
  await expect(frame.status).toContainText('Exact');
  await expect(frame.listed).toHaveCount(100);

  await frame.view.getByRole('button', { name: 'Abs max' }).click();
  await expect(frame.listed.first()).toHaveText('t107'); // 7 × 107 = 749
  await frame.press('.', '.');
  await expect(frame.view).toContainText('201–250 of 250');
  await expect(frame.view.getByRole('button', { name: 'Next page' })).toBeDisabled();
  await frame.view.getByRole('button', { name: 'Columns' }).click();
  await page.getByRole('checkbox', { name: 'Sparsity' }).check();
  await expect(page).toHaveURL(/sparsity/);

  await page.reload();
  await expect(frame.listed).toHaveCount(50);
  await expect(frame.listed.last()).toHaveText('t0');
  await expect(frame.view.getByRole('row').last()).toContainText('100%');
  await frame.press('v', 'End', 'Enter');
  await frame.expectAt('t0');
});

test('the Outliner draws few of 100,000 children, and reveals a far one', async ({ workbench, frame }) => {
  const tensors = Array.from({ length: 100_000 }, (_, n) => [`t${n}`, tensorOf([0], () => 0)]);
  const file = writeSafetensors(join(workbench.folder, 'wide.safetensors'), Object.fromEntries(tensors));
  await workbench.open(file, { node: 't76543' });
  await expect(frame.row('t76543')).toBeInViewport();
  expect(await frame.tree.getByRole('treeitem').count()).toBeLessThan(100);
  await frame.press('t', 'End');
  await expect(frame.row('t99999')).toBeInViewport();
  await frame.expectAt('t99999');
});

test('the layout lasts over a reload, and can be reset', async ({ workbench, frame, page }) => {
  await workbench.open(writeLayered(workbench.folder));
  const widthOf = async (panel = frame.tree) => (await panel.boundingBox())?.width ?? 0;
  await expect(frame.tree).toBeVisible();
  const usual = await widthOf();
  await page.mouse.move(usual, 400);
  await page.mouse.down();
  await page.mouse.move(usual + 100, 400, { steps: 4 });
  await page.mouse.up();
  await frame.press('p', 'p');
  await expect(frame.problems).not.toBeInViewport();

  await page.reload();
  await expect.poll(widthOf).toBeCloseTo(usual + 100, -1);
  await expect(frame.problems).not.toBeInViewport();
  await frame.press('Shift+V');
  await expect.poll(() => widthOf(frame.view)).toBe(page.viewportSize()?.width);
  await frame.press('Shift+R');
  await expect.poll(widthOf).toBe(usual);
  await expect(frame.problems).toBeInViewport();

  await page.addInitScript(() => localStorage.setItem('tensormorph.layouts', '{"architecture": 3'));
  await page.reload();
  await expect.poll(widthOf).toBe(usual);
});

test('hiding a panel gives its room to the view', async ({ workbench, frame }) => {
  await workbench.open(writeLayered(workbench.folder));
  await expect(frame.tree).toBeFocused();
  const widths = () =>
    Promise.all([frame.view, frame.inspector].map(async (pane) => (await pane.boundingBox())?.width ?? 0));
  const [view = 0, inspector = 0] = await widths();
  await frame.press('t');
  await expect.poll(async () => (await widths())[0]).toBeGreaterThan(view + 200);
  expect((await widths())[1]).toBeCloseTo(inspector, -1);
  await frame.press('t');
  await expect.poll(widths).toEqual([view, inspector]);
});
