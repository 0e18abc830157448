import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, test } from './frame';
import { blockedControls, blurredCanvases, canvasSamples, faintTexts } from './looks';

const SCREEN = { width: 1280, height: 720 };
const MATRIX = '/layer/1/attn/q/weight';

test.use({ viewport: SCREEN, deviceScaleFactor: 2, reducedMotion: 'reduce' });

async function settle(page: Page): Promise<void> {
  await page.evaluate(async () => {
    for (let calm = 0; calm < 3; calm = document.querySelector('[aria-busy=true], .loading, .opening') ? 0 : calm + 1) {
      await new Promise(requestAnimationFrame);
    }
  });
}

async function go(page: Page, place: Record<string, string>, shown: string): Promise<void> {
  await page.evaluate((hash) => location.assign(hash), `#${new URLSearchParams(place)}`);
  await expect(page.locator(shown).first()).toBeVisible();
  await settle(page);
}

/** Looks at the page in its present theme and in the other, where it stays. */
async function inspect(page: Page, name: string): Promise<void> {
  for (const look of [blockedControls, blurredCanvases, faintTexts]) {
    expect.soft(await page.evaluate(look), name).toEqual([]);
  }
  await page.getByRole('button', { name: 'Switch between dark and light' }).dispatchEvent('click');
  expect.soft(await page.evaluate(faintTexts), `${name}, in the other theme`).toEqual([]);
}

test('every workspace fits a small dense screen, and reads in both themes', async ({ frame, page, workbench }) => {
  const recipe = join(workbench.folder, 'recipe.json');
  const inputs = { base: { model: 'demo:base' }, tuned: { model: 'demo:tuned' } };
  const mix = { op: 'linear', of: Object.keys(inputs).map((from) => ({ from, params: { weight: 0.5 } })) };
  writeFileSync(recipe, JSON.stringify({ format: 'tmorph-recipe', version: 1, inputs, nodes: { mix }, result: 'mix' }));
  const visits: [workspace: string, place: Record<string, string>, shown: string][] = [
    ['Architecture', { model: 'demo:base' }, '.tensors'],
    ['Query', { model: 'demo:base', node: MATRIX, view: 'distribution' }, '.chart-area'],
    ['Performance', { model: 'demo:base', node: MATRIX, view: 'profile' }, '.chart-legend button'],
    ['MoE', { model: 'demo:base', view: 'galaxy' }, '.galaxy-rows'],
    ['Compare', { model: 'demo:base..demo:tuned', view: 'changemap' }, '.change-cell'],
    ['Runtime', { model: 'demo:tuned+demo:run', node: '/layer/1/attn/probs' }, 'button > canvas'],
    ['Morph', { model: recipe, node: MATRIX }, '.heatmap-plot'],
  ];

  await workbench.open();
  await expect(page.getByRole('heading', { name: 'Open a model' })).toBeVisible();
  await inspect(page, 'the start page');
  for (const [workspace, place, shown] of visits) {
    await go(page, place, shown);
    await page.locator('.workspace-tab', { hasText: workspace }).dispatchEvent('click');
    await settle(page);
    expect.soft((await frame.view.boundingBox())?.width, workspace).toBeGreaterThan(0.55 * SCREEN.width);
    await inspect(page, workspace);
  }
});

test('canvases follow a change of density or theme, and picking stays true', async ({ frame, page, workbench }) => {
  const browser = await page.context().newCDPSession(page);
  let density = 2;
  const changeDensity = async (): Promise<void> => {
    density = density === 2 ? 1.25 : 2;
    const metrics = { ...SCREEN, deviceScaleFactor: density, mobile: false };
    await browser.send('Emulation.setDeviceMetricsOverride', metrics);
    // Unlike a real change of screen, the override does not make the page look at its media queries again.
    await page.emulateMedia({ colorScheme: density === 2 ? 'dark' : 'light' });
    await page.waitForFunction((wanted) => devicePixelRatio === wanted, density);
    await expect.poll(() => page.evaluate(blurredCanvases)).toEqual([]);
  };

  await workbench.open('demo:base', { node: MATRIX });
  await expect(frame.heatmap).toBeVisible();
  for (const cell of [17, 141]) {
    await changeDensity();
    await settle(page);
    const { x = 0, y = 0, width = 0, height = 0 } = (await frame.heatmap.boundingBox()) ?? {};
    await page.mouse.click(x + (width * (cell + 0.5)) / 160, y + (height * (cell + 0.5)) / 160);
    await expect(page).toHaveURL(new RegExp(`cell=${cell},${cell}`));
  }

  const pictures = {
    components: '[aria-label^="Rows on"]',
    similarity: '[aria-label^=Similarity]',
    galaxy: '.galaxy-rows',
  };
  for (const [view, shown] of Object.entries(pictures)) {
    await go(page, { model: 'demo:base', node: view === 'components' ? MATRIX : '', view }, shown);
    await changeDensity();
    await settle(page);
    const [before] = await page.evaluate(canvasSamples);
    await frame.press('Shift+T');
    await expect.poll(async () => (await page.evaluate(canvasSamples))[0], view).not.toBe(before);
  }
});
