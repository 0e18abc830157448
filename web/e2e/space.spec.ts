import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cellsOn, overlap } from '../src/space/geometry';
import { tensorOf, writeSafetensors } from './safetensors';
import { expect, type SpacePage, test } from './space-page';

const DARK_GROUND = [0x18, 0x19, 0x1c];
const QUERY = '/layer/1/attn/q/weight';

test.use({ viewport: { width: 1280, height: 760 } });

function poseOf(space: SpacePage) {
  return space.ask(({ pilot }) => pilot.goal, undefined);
}

test('the stage loads on demand, follows the selection, moves its camera and rests', async ({
  space,
  frame,
  workbench,
  page,
}) => {
  const libraries: string[] = [];
  page.on('request', (request) => request.url().endsWith('/three.js') && libraries.push(request.url()));
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await workbench.open('demo:base', { node: QUERY });
  await expect(frame.heatmap).toBeVisible();
  expect(libraries).toEqual([]);

  await space.press('1');
  expect(libraries).toHaveLength(1);
  expect(await space.emphasisOf(QUERY)).toBe('selected');
  const texts = await space.texts();
  expect(texts.length).toBeGreaterThan(8);
  expect(texts.filter((a) => texts.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  const home = await poseOf(space);

  await test.step('a hover reads out, and draws no frame', async () => {
    await expect(frame.status).toContainText('Exact');
    const { frames } = await space.cost();
    await space.hover(QUERY);
    await expect(space.readout).toContainText('layer.1.attn.q_proj.weight');
    expect((await space.cost()).frames).toBe(frames);
  });

  await test.step('F frames the selection, and one made elsewhere is brought into view', async () => {
    await space.press('f');
    expect((await poseOf(space)).distance).toBeLessThan(home.distance / 4);
    expect(await space.solid('/layer/0/attn/q/weight')).toBeUndefined();
    await space.press('[');
    await expect.poll(() => space.emphasisOf('/layer/0/attn/q/weight')).toBe('selected');
  });

  await test.step('dragging orbits and pans, and the gizmo snaps', async () => {
    const path = [300, 340].map((x) => ({ x, y: 200 }));
    await space.drag(path);
    expect((await poseOf(space)).yaw).toBeLessThan(home.yaw - 0.2);
    const { point = home.target } = (await space.hitAt({ x: 300, y: 200 })) ?? {};
    await space.drag(path, 'right');
    expect((await space.project(point)).x).toBeCloseTo(340, 1);
    await page.getByRole('button', { name: 'Look from the top' }).click();
    await space.press('5');
    expect((await poseOf(space)).pitch).toBeCloseTo(Math.PI / 2, 9);
    const { target } = await poseOf(space);
    const [low, high] = await Promise.all([0, 9].map((y) => space.project({ x: target.x + 50, y, z: target.z })));
    expect(high?.x).toBeCloseTo(low?.x ?? 0, 6);
    await space.press('5', 'Home');
    expect((await poseOf(space)).distance).toBeCloseTo(home.distance, 6);
  });

  await test.step('a lost context is told of, and its picture comes back', async () => {
    const pixel = await space.placeOf(QUERY);
    const color = await space.colorAt(pixel);
    expect(color).not.toEqual(DARK_GROUND);
    const losing = await space.picture
      .locator('canvas')
      .first()
      .evaluateHandle((canvas: HTMLCanvasElement) => canvas.getContext('webgl2')?.getExtension('WEBGL_lose_context'));
    await losing.evaluate((extension) => extension?.loseContext());
    await expect(space.root.getByRole('alert')).toContainText('taken away the graphics context');
    await losing.evaluate((extension) => extension?.restoreContext());
    await expect(space.root.getByRole('alert')).toBeHidden();
    await space.idle();
    expect(await space.colorAt(pixel)).toEqual(color);
  });

  await test.step('the theme changes the ground, and the picture is saved at its size', async () => {
    expect(await space.colorAt({ x: 2, y: 2 })).toEqual(DARK_GROUND);
    await space.press('Shift+T');
    expect(await space.colorAt({ x: 2, y: 2 })).toEqual([255, 255, 255]);
    const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Shift+I')]);
    expect(download.suggestedFilename()).toMatch(/\.architecture\.png$/);
    const png = readFileSync(await download.path());
    const [picture, legend] = [await space.picture.boundingBox(), await page.locator('.space-legend').boundingBox()];
    expect(png.readUInt32BE(16)).toBeGreaterThanOrEqual(Math.floor(picture?.width ?? Number.NaN));
    expect(png.readUInt32BE(20)).toBe(Math.round((picture?.height ?? 0) + (legend?.height ?? 0)));
  });
});

test('a value at row 250,000 is framed, picked and kept by the URL, and a NaN is marked', async ({
  space,
  frame,
  workbench,
  page,
}) => {
  const model = writeSafetensors(join(workbench.folder, 'model.safetensors'), {
    tall: tensorOf([250_010, 4], (index) => (index % 8 < 4 ? index : -index)),
    spoilt: tensorOf([64, 64], (index) => (index === 7 ? Number.NaN : index)),
  });
  await space.open(model, 'architecture', { node: 'tall[250000, 2]' });
  const marked = async () => (await space.solids()).filter(({ health, isOpen }) => !isOpen && health.nonFinite > 0);
  await expect.poll(marked).toMatchObject([{ label: 'spoilt', isLabelled: true }]);

  await space.press('f');
  const face = (await space.solids()).find((solid) => solid.face?.address.endsWith('tall'))?.face;
  const pixelAt = (row: number, col: number) => {
    const [corner] = face ? cellsOn(face, { row, col, rows: 0, cols: 0 }) : [];
    return space.project(corner ?? { x: 0, y: 0, z: 0 });
  };
  // Even rows are positive and amber, odd ones blue. They must part within a tenth of a row of where they should.
  const isAmber = async (row: number) => {
    const [red = 0, , blue = 0] = await space.colorAt(await pixelAt(row, 1.5));
    return red > blue;
  };
  expect(await Promise.all([249_999.9, 250_000.1, 250_000.9, 250_001.1].map(isAmber))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  const middle = await pixelAt(250_000.5, 2.5);
  const picked = async () => (await space.hitAt(middle))?.cell;
  expect(await picked()).toEqual({ matrix: 0, row: 250_000, col: 2 });
  await space.zoom(middle, 1);
  await expect(frame.status).toContainText('tall[250000, 2] = 1000002');
  await expect(space.readout).toContainText('1000002');

  const { distance } = await poseOf(space);
  await expect(page).toHaveURL(new RegExp(`eye=.*${Number(distance.toPrecision(5))}`));
  await page.reload();
  await space.idle();
  expect((await poseOf(space)).distance / distance).toBeCloseTo(1, 3);
  expect(await picked()).toEqual({ matrix: 0, row: 250_000, col: 2 });
});

test('a scene that fails can be tried again, and a browser without WebGL2 keeps its panels', async ({
  space,
  frame,
  page,
}) => {
  await page.route('**/scene/*/open', (route) => route.abort());
  await space.open('demo:base', 'architecture');
  await expect(space.root.getByRole('alert')).toContainText('The engine does not answer');
  await page.unrouteAll();
  await space.root.getByRole('button', { name: 'Try again' }).click();
  await space.idle();
  expect(await space.solid('/layer/0')).toBeDefined();

  await frame.press('2');
  await page.evaluate(() => {
    const usual = HTMLCanvasElement.prototype.getContext;
    Object.assign(HTMLCanvasElement.prototype, {
      getContext(this: HTMLCanvasElement, kind: string, options: object) {
        return kind === 'webgl2' ? null : usual.call(this, kind, options);
      },
    });
  });
  await frame.press('1');
  await expect(space.root.getByRole('alert')).toContainText('The 3D views need WebGL2');
  await frame.row('layer 1').click();
  await frame.expectAt('layer 1');
  await expect(frame.figure('parameters')).toBeVisible();
});
