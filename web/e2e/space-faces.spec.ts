import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Face, Point } from '../src/api/types';
import { isAmber, isBlue, isMagenta, lightness, type Pixel } from './heatmap-page';
import { StandInHub } from './hub';
import { tensorOf, writeSafetensors } from './safetensors';
import { expect, type SpacePage, test } from './space-page';

const ACCENT = [0xa9, 0x95, 0xff];
const COLS = 384;
const SPECIAL: Record<string, number> = { '100,300': 40, '450,60': Number.NaN };

/** Signs alternate like a chessboard's squares. Rows 256 to 319 are twice as hot, beside one outlier and one NaN. */
function planted(index: number): number {
  const [row, col] = [Math.floor(index / COLS), index % COLS];
  return SPECIAL[`${row},${col}`] ?? ((row + col) % 2 === 0 ? 1 : -1) * (row >= 256 && row < 320 ? 0.5 : 0.25);
}

const tensors = {
  loud: tensorOf([512, COLS], planted),
  quiet: tensorOf([512, COLS], (index) => (index % 2 === 0 ? 0.01 : -0.01)),
};

/** One face of the Architecture view, whose slabs lie flat with a unit of length for each value. */
class Slab {
  private constructor(
    private readonly space: SpacePage,
    private readonly face: Face,
  ) {}

  static async of(space: SpacePage, address: string, row = 0): Promise<Slab> {
    const faces = (await space.solids()).flatMap(({ face }) => (face?.address === address ? face : []));
    const face = faces.findLast(({ window }) => (window?.row ?? 0) <= row);
    if (!face) {
      throw new Error(`${address} has no face in view`);
    }
    return new Slab(space, face);
  }

  pixel(row: number, col: number): Promise<{ x: number; y: number }> {
    return this.space.project(this.point(row, col));
  }

  async color(row: number, col: number, rightwards = 0): Promise<Pixel> {
    const { x, y } = await this.pixel(row, col);
    const [red = 0, green = 0, blue = 0] = await this.space.colorAt({ x: x + rightwards, y });
    return { x, y, red, green, blue };
  }

  /** Looks at a cell from above, so closely that it takes so many pixels. */
  async approach(row: number, col: number, pixels: number): Promise<void> {
    const { width = 0 } = (await this.space.picture.boundingBox()) ?? {};
    const middle = this.point(row, col);
    const ends = [-0.5, 0.5].map((side) => ({ ...middle, x: middle.x + (side * width) / pixels }));
    await this.space.ask((stage, points) => stage.pilot.frame(points, 1, { yaw: 0, pitch: 1.3 }), ends);
    await this.space.idle();
  }

  private point(row: number, col: number): Point {
    const { origin, down, across, rows, cols } = this.face;
    const at = (axis: keyof Point) =>
      origin[axis] + (down[axis] * (row + 0.5)) / rows + (across[axis] * (col + 0.5)) / cols;
    return { x: at('x'), y: at('y'), z: at('z') };
  }
}

/** The texts that the layers write at a pixel. */
async function printedAt(space: SpacePage, pixel: { x: number; y: number }): Promise<string[]> {
  return space.ask((stage, at) => {
    const texts: string[] = [];
    const pen = document.createElement('canvas').getContext('2d');
    const frame = stage.frame();
    if (pen && frame) {
      pen.fillText = (text, x, y) => void (Math.hypot(x - at.x, y - at.y) < 2 && texts.push(text));
      for (const layer of stage.layers) {
        layer.annotate?.(pen, { ...frame, claim: () => true });
      }
    }
    return texts;
  }, pixel);
}

test('a heatmap opens from blocks to tiles to printed values', async ({ space, page, workbench, frame }) => {
  await space.open(writeSafetensors(join(workbench.folder, 'model.safetensors'), tensors), 'architecture');
  const [loud, quiet] = [await Slab.of(space, '/loud'), await Slab.of(space, '/quiet')];

  await test.step('from afar, a hot band, an outlier and a NaN all show', async () => {
    await loud.approach(256, 192, 0.25);
    await expect(page.locator('.faces-caption')).toHaveText('RMS of 8 × 8 values, log scale');
    expect(lightness(await loud.color(288, 200)) - lightness(await loud.color(400, 200))).toBeGreaterThan(20);
    expect(isMagenta(await loud.color(450, 60))).toBe(true);
    const besideOutlier = await Promise.all([6, 7, 8, 9].map((away) => loud.color(100, 300, away)));
    expect(Math.max(...besideOutlier.map(lightness))).toBeGreaterThan(80);
    expect((await space.hitAt(await loud.pixel(200, 200)))?.region).toBeUndefined();
  });

  await test.step('one range for all tells the tensors apart', async () => {
    const contrast = async () => lightness(await loud.color(400, 200)) - lightness(await quiet.color(400, 200));
    expect(Math.abs(await contrast())).toBeLessThan(10);
    await space.press('Shift+L');
    expect(await contrast()).toBeGreaterThan(40);
    await expect(page.locator('.faces-range')).toHaveText('One range for all tensors');
    await space.press('Shift+L');
  });

  await test.step('nearer, a click selects a tile', async () => {
    await loud.approach(256, 192, 1);
    await space.hover(await loud.pixel(100, 300));
    await expect(space.readout).toContainText('|w| up to 40');
    await space.click(await loud.pixel(200, 300));
    await expect(page).toHaveURL(/region=0,128,256,128,128/);
    const { red, green, blue } = await loud.color(127.5, 320);
    expect([red, green, blue]).toEqual(ACCENT);
  });

  await test.step('cells are signed, printed and picked', async () => {
    await loud.approach(260, 200, 70);
    expect([isAmber(await loud.color(260, 200)), isBlue(await loud.color(260, 201))]).toEqual([true, true]);
    const cell = await loud.pixel(261, 200);
    expect(await printedAt(space, cell)).toEqual(['−0.5']);
    await space.click(cell);
    await expect(space.readout).toContainText('-0.5');
    await expect(frame.status).toContainText('loud[261, 200]');
  });

  await test.step('a filter dims the others', async () => {
    await space.press('Home');
    await expect(page).not.toHaveURL(/eye=/);
    const before = lightness(await quiet.color(400, 200));
    await page.goto(`${page.url()}&filter=${encodeURIComponent('rms > 0.1')}`);
    await expect.poll(async () => lightness(await quiet.color(400, 200))).toBeLessThan(before - 20);
    expect(lightness(await loud.color(288, 200))).toBeGreaterThan(60);
  });
});

test('a cell at row 250,000 is drawn where it is picked', async ({ space, workbench }) => {
  const tall = tensorOf([256_000, 8], (index) => (index === 250_000 * 8 + 3 ? 1 : -1));
  await space.open(writeSafetensors(join(workbench.folder, 'model.safetensors'), { tall }), 'architecture');
  const slab = await Slab.of(space, '/tall', 250_000);
  await slab.approach(250_000, 3, 200);
  // A twentieth of a cell to either side of its two edges.
  const rows = [249_999.45, 249_999.55, 250_000.45, 250_000.55];
  const colors = await Promise.all(rows.map((row) => slab.color(row, 3)));
  expect(colors.map(isAmber)).toEqual([false, true, true, false]);
  const hits = await Promise.all(colors.map((pixel) => space.hitAt(pixel)));
  expect(hits.map((hit) => hit?.cell?.row)).toEqual([249_999, 250_000, 250_000, 250_001]);
});

test('the edges of heads and of quantisation groups are overlays', async ({ space, page }) => {
  const address = '/layer/0/attn/q/weight';
  await space.open('demo:q4', 'architecture', { node: address });
  const slab = await Slab.of(space, address);
  await slab.approach(16, 32, 8);
  // A head has 16 rows and a group 32 columns. Nothing is ruled between columns 27 and 28.
  const look = () => Promise.all([slab.color(15.5, 36), slab.color(20, 31.5), slab.color(20, 27.5)]);
  const before = await look();
  await expect(page).toHaveURL(/eye=/);
  await page.goto(`${page.url()}&overlays=-heads,groups`);
  const changes = async () =>
    (await look()).map((pixel, k) => Math.sign(lightness(pixel) - lightness(before[k] ?? pixel)));
  await expect.poll(changes).toEqual([-1, 1, 0]);
});

test('a remote tensor stays plain until it is selected', async ({ space, page, workbench }) => {
  const hub = new StandInHub(readFileSync(writeSafetensors(join(workbench.folder, 'upload'), tensors)));
  try {
    Object.assign(workbench.env, { HF_ENDPOINT: await hub.listen(), HF_HUB_OFFLINE: '0' });
    await space.open(StandInHub.repository, 'architecture');
    const headers = hub.sent;
    await expect(page.locator('.faces-legend')).toHaveText('2 tensors in view remote: drawn from headers');
    const loud = await Slab.of(space, '/loud');
    await loud.approach(260, 200, 70);
    expect([isAmber(await loud.color(260, 200)), hub.sent]).toEqual([false, headers]);

    await space.click(await loud.pixel(262, 202));
    await expect.poll(async () => isAmber(await loud.color(260, 200))).toBe(true);
  } finally {
    hub.close();
  }
});
