// Run by bench/scene. Draw calls and instances are counted at the WebGL context, and not by the stage.
import type { Page } from '@playwright/test';
import { INSTANCE_BUDGET } from '../src/space/detail/cut';
import { giantHub } from './giant';
import { StandInHub } from './hub';
import { expect, type SpacePage, test } from './space-page';

const MOST_DRAW_CALLS = 200;
const MiB = 2 ** 20;
const VIEWS = ['Architecture', 'Layer Stack', 'Parameter Map'];
const DIFF = 'Diff';
const GALAXY = 'Expert Galaxy';
/** Each step moves this many doublings closer. */
const STEPS = [1, 1, 1, 2, 2, 4];

/** The most of any one frame since it was last taken. */
interface Peak {
  calls: number;
  instances: number;
}

declare global {
  function takePeak(): Peak;
}

function countDraws(): void {
  let frame = { calls: 0, instances: 0 };
  let peak = { ...frame };
  const context = WebGL2RenderingContext.prototype as unknown as Record<string, (...values: number[]) => void>;
  const before = (name: string, note: (values: number[]) => void): void => {
    const original = context[name];
    context[name] = function (...values) {
      note(values);
      original?.apply(this, values);
    };
  };
  before('clear', () => (frame = { calls: 0, instances: 0 }));
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    before(name, (values) => {
      frame.calls++;
      frame.instances += name.endsWith('Instanced') ? (values.at(-1) ?? 0) : 1;
      peak = { calls: Math.max(peak.calls, frame.calls), instances: Math.max(peak.instances, frame.instances) };
    });
  }
  globalThis.takePeak = () => {
    const taken = peak;
    peak = { calls: 0, instances: 0 };
    return taken;
  };
}

/** The bytes that the page has had from the engine since this was last asked, the status poll aside. */
function takeTraffic(): number {
  const entries = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  performance.clearResourceTimings();
  const answers = entries.filter(({ name }) => name.includes('/internal/models/'));
  return answers.reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0);
}

/** Moves towards the largest solid that still has more to show, as a user would. */
async function approach(space: SpacePage, doublings: number): Promise<void> {
  const closed = (await space.solids()).filter(({ isOpen, form }) => !isOpen && form !== 'frame');
  const view = await space.picture.boundingBox();
  const middles = closed.map(({ rect, inside, face }) => {
    const pixel = { x: (rect.left + rect.right) / 2, y: (rect.top + rect.bottom) / 2 };
    const away = Math.hypot(pixel.x / (view?.width ?? 1) - 0.5, pixel.y / (view?.height ?? 1) - 0.5);
    return { pixel, away, promise: inside + (face ? 0.5 : 0) };
  });
  const [best] = middles.filter(({ away }) => away < 0.35).sort((a, b) => b.promise - a.promise || a.away - b.away);
  await space.zoom(best?.pixel ?? { x: (view?.width ?? 0) / 2, y: (view?.height ?? 0) / 2 }, doublings);
}

async function measure(page: Page, space: SpacePage, views: string[]): Promise<void> {
  const rows: Record<string, Record<string, number>> = {};
  const record = async (name: string): Promise<void> => {
    const { calls, instances } = await page.evaluate(() => takePeak());
    const { gpuBytes } = await space.cost();
    const traffic = await page.evaluate(takeTraffic);
    rows[name] = {
      'draw calls': calls,
      instances,
      'GPU MiB': Math.round(gpuBytes / MiB),
      'KiB to the page': Math.round(traffic / 1024),
    };
    expect.soft(calls, name).toBeGreaterThan(0);
    expect.soft(calls, name).toBeLessThan(MOST_DRAW_CALLS);
    expect.soft(instances, name).toBeLessThanOrEqual(INSTANCE_BUDGET);
  };
  for (const view of views) {
    await space.show(view);
    await record(`${view}, far`);
    for (const doublings of STEPS) {
      await approach(space, doublings);
    }
    await record(`${view}, moving in`);
  }
  console.table(rows);
}

/** Goes to the Galaxy, which says so. */
async function hasExperts(page: Page): Promise<boolean> {
  const views = page.getByRole('group', { name: 'View', exact: true });
  const layers = page.getByLabel('Layer', { exact: true });
  await views.getByRole('button', { name: GALAXY }).click();
  await layers.or(page.getByText('No experts are recognised')).waitFor();
  return layers.isVisible();
}

test.use({ viewport: { width: 1920, height: 1080 } });
test.beforeEach(async ({ page }) => {
  await page.addInitScript(countDraws);
  await page.addInitScript(() => performance.setResourceTimingBufferSize(100_000));
});

test('61 layers × 384 experts, from the header', async ({ page, space, workbench }) => {
  const hub = giantHub();
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await space.open(StandInHub.repository, 'architecture');
    const header = hub.sent;
    await measure(page, space, [...VIEWS, GALAXY]);
    // The Galaxy draws the experts that the header lists, and compares none unasked.
    await expect(space.root.getByText(/^This takes a download of 32 GiB/)).toBeVisible();
    console.log(`From the Hub: ${(header / MiB).toFixed(1)} MiB to open, and ${hub.sent - header} bytes after that.`);
    expect(hub.sent).toBe(header);
  } finally {
    hub.close();
  }
});

test('the same against itself, in the Diff view', async ({ page, space, workbench }) => {
  const hub = giantHub();
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await space.open(`${StandInHub.repository} .. ${StandInHub.repository}`, 'diff');
    const headers = hub.sent;
    await measure(page, space, [DIFF]);
    expect(hub.sent).toBe(headers);
  } finally {
    hub.close();
  }
});

const [model, other] = [process.env.TMORPH_BENCH_MODEL, process.env.TMORPH_BENCH_OTHER];
if (model && other) {
  test(`${model} against ${other}`, async ({ page, space }) => {
    await space.open(`${model} .. ${other}`, 'diff');
    await measure(page, space, [DIFF]);
  });
}
if (model) {
  test(model, async ({ page, space }) => {
    await space.open(model, 'architecture');
    await measure(page, space, VIEWS);
    await page.evaluate(() => takePeak());
    if (await hasExperts(page)) {
      await measure(page, space, [GALAXY]);
    }
  });
}
