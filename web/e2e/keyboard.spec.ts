import type { Page } from '@playwright/test';
import { expect, test } from './space-page';
import { hashOf } from './url';

test.use({ viewport: { width: 1280, height: 720 }, reducedMotion: 'reduce' });

/** The part of the window that has the keyboard. */
function focusedPart(page: Page): Promise<string | undefined> {
  return page.evaluate(() => {
    const part = document.activeElement?.closest('.pane, .top-bar, .status-bar');
    return part?.ariaLabel ?? part?.classList[0];
  });
}

/** Whether the focus is on the screen, with a ring round it, its row or its pane. */
function showsFocus(page: Page): Promise<boolean> {
  return page.evaluate(() => {
    const focused = document.activeElement as HTMLElement;
    const marked = document.getElementById(focused.getAttribute('aria-activedescendant') ?? '');
    const pane = focused.closest('.pane');
    const hasRing = [focused, focused.closest('tr'), marked].some((element) => {
      const style = element && getComputedStyle(element);
      return style && (style.outlineStyle !== 'none' || style.boxShadow !== 'none');
    });
    const isPaneRinged = pane !== null && getComputedStyle(pane, '::after').content !== 'none';
    return focused !== document.body && focused.checkVisibility() && (hasRing || isPaneRinged);
  });
}

async function tabTo(page: Page, selector: string): Promise<void> {
  for (let stops = 0; stops < 40; stops++) {
    await page.keyboard.press('Tab');
    expect(await showsFocus(page), `stop ${stops} on the way to ${selector}`).toBe(true);
    if (await page.evaluate((wanted) => document.activeElement?.matches(wanted), selector)) {
      return;
    }
  }
  throw new Error(`Tab does not reach ${selector}`);
}

test('the keys reach every part of the frame, and the focus is never lost', async ({ frame, page, workbench }) => {
  await workbench.open();
  await expect(page.getByRole('textbox', { name: 'Model' })).toBeFocused();
  await page.keyboard.type('demo:base\n');
  await expect(frame.tree).toBeFocused();

  for (const part of ['View', 'Problems', 'Inspector', 'status-bar', 'top-bar', 'Outliner']) {
    await frame.press('F6');
    expect([await focusedPart(page), await showsFocus(page)]).toEqual([part, true]);
  }

  // An edge takes its room from the view alone.
  const widths = () =>
    Promise.all([frame.tree, frame.view, frame.inspector].map(async (part) => (await part.boundingBox())?.width ?? 0));
  const [left = 0, middle = 0, right = 0] = await widths();
  await frame.press('Alt+Shift+ArrowRight', 'i', 'Alt+Shift+ArrowLeft');
  await expect.poll(widths).toEqual([left + 32, middle - 64, right + 32]);

  await frame.press('Shift+F1', 'ArrowDown');
  await expect(page.getByRole('tooltip')).toBeVisible();
  await expect(frame.inspector.locator('[data-figure]:focus')).toHaveAttribute('aria-describedby', 'tooltip');

  await frame.search('> go to the view');
  expect(await focusedPart(page)).toBe('View');

  // A menu closes behind Tab, and a panel that is hidden hands the keyboard to the view.
  await frame.press('j');
  await expect(page.getByRole('dialog', { name: 'Jobs' })).toBeFocused();
  await frame.press('Tab');
  await expect(page.getByRole('dialog', { name: 'Jobs' })).toBeHidden();
  await frame.press('i', 'Shift+V');
  await expect.poll(() => focusedPart(page)).toBe('View');
  await frame.press('Shift+V');

  // The row goes with its table, and the view keeps the keyboard.
  await frame.press('ArrowDown', 'Enter');
  await expect(frame.heatmap).toBeVisible();
  await expect(frame.view).toBeFocused();

  // A list keeps it while it is stepped through.
  await frame.search('layer.1.attn.q_proj.weight');
  await frame.expectAt('layer 1', 'attn', 'q_proj.weight');
  await frame.press('3', '3', '3');
  const figure = frame.view.locator('.plot-toolbar select');
  await expect(figure).toBeVisible();
  await tabTo(page, '.plot-toolbar select');
  const before = await figure.inputValue();
  await frame.press('ArrowUp');
  await expect(figure).not.toHaveValue(before);
  await expect(figure).toBeFocused();
  await frame.press('Escape');
  await expect(frame.view).toBeFocused();

  // Ctrl passes over rows of the tree, and adds one to the selection.
  await frame.press('t', 'Control+ArrowDown', 'Control+ArrowDown', 'Control+Enter');
  await expect(frame.tree.getByRole('treeitem', { selected: true })).toHaveText([/q_proj/, /k_proj/]);
});

test('the crosshair picks and drags in every kind of picture', async ({ frame, page, space, workbench }) => {
  await workbench.open('demo:base', { node: '/layer/1/attn/q/weight' });
  await expect(frame.heatmap).toBeVisible();
  await page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));

  // The matrix is 160 × 160, and the crosshair starts in its middle.
  await frame.press('0');
  await expect(frame.status).toContainText(/q_proj\.weight\[(79|80), (79|80)\] = /);
  await frame.press('Shift+X', 'Space', 'Shift+ArrowRight', 'Shift+ArrowDown', 'Space', 'Escape');
  const { width = 0, height = 0 } = (await frame.heatmap.boundingBox()) ?? {};
  await expect(page).toHaveURL(/region=/);
  const region = hashOf(page).region ?? '';
  const [rows = 0, cols = 0] = region.split(',').slice(-2).map(Number);
  expect(Math.abs(rows - (160 * 64) / height)).toBeLessThan(2);
  expect(Math.abs(cols - (160 * 64) / width)).toBeLessThan(2);
  await expect(page.locator('.crosshair')).toBeHidden();

  await frame.press('Escape', '3');
  await expect(frame.view.locator('.chart-area').first()).toBeVisible();
  await frame.press('0');
  await expect(page.locator('.chart-readout')).toBeVisible();
  await frame.press('Space', 'Shift+ArrowRight', 'Space', 'Escape');
  expect(Number(await page.locator('.chart-brush').getAttribute('width'))).toBeCloseTo(64, -1);

  await frame.press('Shift+U');
  await frame.expectAt();
  await space.press('1', '0', 'Tab');
  const first = await space.ask((stage) => stage.hover.value?.address, undefined);
  await frame.press('Tab');
  const second = await space.ask((stage) => stage.hover.value?.address, undefined);
  expect(second).not.toBe(first);
  await frame.press('Enter');
  await expect(page).toHaveURL(new RegExp(`node=${second}(&|$)`));
});
