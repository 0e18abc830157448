import type { Locator, Page } from '@playwright/test';
import type { Face, Point, Solid } from '../src/api/types';
import type { Cost } from '../src/space/drawing/budget';
import type { Emphasis, Hit, Rect } from '../src/space/scene';
import type { Stage } from '../src/space/stage';
import type { Workbench } from './fixture';
import { test as base, expect } from './frame';

export interface Pixel {
  x: number;
  y: number;
}

/** A solid in view. */
export interface Drawn extends Solid {
  emphasis: Emphasis;
  isOpen: boolean;
  isLabelled: boolean;
  rect: Rect;
}

/** A 3D view. Pixels are counted from the corner of its picture. */
export class SpacePage {
  readonly root: Locator;
  readonly picture: Locator;
  readonly readout: Locator;

  constructor(
    private readonly page: Page,
    private readonly workbench: Workbench,
  ) {
    this.root = page.locator('.space');
    this.picture = page.getByRole('application', { name: '3D view' });
    this.readout = page.locator('.space-readout');
  }

  /** Starts tmorph in a view, as in open('demo:base', 'architecture'). The camera jumps instead of flying. */
  async open(model: string, view: string, place: Record<string, string> = {}): Promise<void> {
    await this.page.emulateMedia({ reducedMotion: 'reduce' });
    await this.workbench.open(model, { view, ...place });
    await this.idle();
  }

  /** Goes to another view of the same dimension, by its title. */
  async show(title: string): Promise<void> {
    const views = this.page.getByRole('group', { name: 'View', exact: true });
    const button = views.getByRole('button', { name: title, exact: true });
    const list = this.page.getByRole('combobox', { name: 'View', exact: true });
    await button.or(list).waitFor();
    if (await list.isVisible()) {
      await list.selectOption({ label: title });
    } else {
      await button.click();
      await expect(button).toHaveAttribute('aria-pressed', 'true');
    }
    await this.idle();
  }

  /** Waits until nothing has been loaded or drawn for three animation frames. */
  async idle(): Promise<void> {
    await this.picture.waitFor();
    await this.page.evaluate(async () => {
      const isIdle = () =>
        document.querySelector('.space[aria-busy=false]') && !document.querySelector('[aria-busy=true]');
      for (let calm = 0; calm < 3; calm = isIdle() ? calm + 1 : 0) {
        await new Promise(requestAnimationFrame);
      }
    });
  }

  /** Runs a function in the page. It sees its arguments, and nothing else of the test. */
  async ask<Argument, Result>(read: (stage: Stage, argument: Argument) => Result, argument: Argument): Promise<Result> {
    const stage = await this.picture.evaluateHandle((element) => (element as HTMLElement & { stage: Stage }).stage);
    return stage.evaluate(read as (stage: Stage, argument: unknown) => Result, argument);
  }

  cost(): Promise<Cost> {
    return this.ask((stage) => stage.cost.value, undefined);
  }

  solids(): Promise<Drawn[]> {
    return this.ask((stage) => {
      const picture = stage.picture.value;
      const labelled = new Set(picture?.claims.taken.map(({ owner }) => owner));
      const opened = new Set(picture?.cut.opened);
      return (picture?.seen ?? []).map((seen) => {
        const { solid, emphasis, rect } = seen;
        return { ...solid, emphasis, rect, isOpen: opened.has(seen), isLabelled: labelled.has(seen) };
      });
    }, undefined);
  }

  /** The solid in view that has an address or an id. */
  async solid(name: string): Promise<Drawn | undefined> {
    return (await this.solids()).findLast(({ address, id }) => address === name || id === name);
  }

  async emphasisOf(name: string): Promise<Emphasis | undefined> {
    return (await this.solid(name))?.emphasis;
  }

  /** The rectangles of all texts. */
  texts(): Promise<Rect[]> {
    return this.ask((stage) => stage.picture.value?.claims.taken.map(({ rect }) => rect) ?? [], undefined);
  }

  hitAt(pixel: Pixel): Promise<Hit | undefined> {
    return this.ask((stage, { x, y }) => stage.pick(x, y), pixel);
  }

  async project(point: Point): Promise<Pixel> {
    const pixel = await this.ask((stage, at) => stage.frame()?.project(at), point);
    if (!pixel) {
      throw new Error(`${JSON.stringify(point)} is behind the camera`);
    }
    return pixel;
  }

  /** The middle of a cell of a face. */
  cellOn({ origin, down, across, rows, cols }: Face, row: number, col: number): Promise<Pixel> {
    const at = (axis: 'x' | 'y' | 'z') =>
      origin[axis] + (down[axis] * (row + 0.5)) / rows + (across[axis] * (col + 0.5)) / cols;
    return this.project({ x: at('x'), y: at('y'), z: at('z') });
  }

  /** The pixel nearest its middle at which a solid can be pointed at. */
  async placeOf(name: string): Promise<Pixel> {
    const solid = await this.solid(name);
    const found = await this.ask((stage, drawn) => {
      const { width = 0, height = 0 } = stage.frame() ?? {};
      const { left = 0, top = 0, right = 0, bottom = 0 } = drawn?.rect ?? {};
      const steps = Array.from({ length: 41 }, (_, step) => (step + 0.5) / 41);
      const spread = (low: number, high: number) => steps.map((share) => Math.round(low + (high - low) * share));
      const xs = spread(Math.max(left, 0), Math.min(right, width));
      const ys = spread(Math.max(top, 0), Math.min(bottom, height));
      const pixels = xs.flatMap((x, i) => ys.map((y, j) => ({ x, y, away: Math.hypot(i - 20, j - 20) })));
      pixels.sort((a, b) => a.away - b.away);
      return drawn && pixels.find(({ x, y }) => stage.pick(x, y)?.solid?.id === drawn.id);
    }, solid);
    if (!found) {
      throw new Error(`${name} is ${solid ? 'covered' : 'not in view'}`);
    }
    return { x: found.x, y: found.y };
  }

  /** Where a pixel of the picture is in the page. */
  async inPage({ x, y }: Pixel): Promise<Pixel> {
    const corner = (await this.picture.boundingBox()) ?? { x: 0, y: 0 };
    return { x: corner.x + x, y: corner.y + y };
  }

  async hover(target: string | Pixel): Promise<void> {
    const { x, y } = await this.inPage(typeof target === 'string' ? await this.placeOf(target) : target);
    await this.page.mouse.move(x, y);
  }

  async click(target: string | Pixel, modifiers: 'Shift'[] = []): Promise<void> {
    const position = typeof target === 'string' ? await this.placeOf(target) : target;
    await this.picture.click({ position, modifiers, force: true });
    await this.idle();
  }

  async drag(path: Pixel[], button: 'left' | 'right' = 'left'): Promise<void> {
    for (const [step, pixel] of path.entries()) {
      await this.hover(pixel);
      if (step === 0) {
        await this.page.mouse.down({ button });
      }
    }
    await this.page.mouse.up({ button });
    await this.idle();
  }

  /** Turns the wheel over a pixel until things there are 2^doublings times as large. */
  async zoom(target: string | Pixel, doublings: number): Promise<void> {
    await this.hover(target);
    for (let left = Math.abs(doublings); left > 0; left -= 2) {
      await this.page.mouse.wheel(0, -300 * Math.sign(doublings) * Math.min(left, 2));
    }
    await this.idle();
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.idle();
    }
  }

  /** Whether a mark in the accent colour is drawn over the scene, within two pixels. */
  hasAccentAt(pixel: Pixel): Promise<boolean> {
    const canvas = this.picture.locator('canvas').last();
    return canvas.evaluate((source: HTMLCanvasElement, { x, y }) => {
      const pen = new OffscreenCanvas(6, 5).getContext('2d') as OffscreenCanvasRenderingContext2D;
      pen.drawImage(source, 2 - Math.floor(x), 2 - Math.floor(y), source.clientWidth, source.clientHeight);
      pen.fillStyle = getComputedStyle(source).getPropertyValue('--accent');
      pen.fillRect(5, 0, 1, 1);
      const accent = pen.getImageData(5, 0, 1, 1).data;
      const { data } = pen.getImageData(0, 0, 5, 5);
      const isAccent = (place: number) =>
        accent.every((level, channel) => Math.abs(level - (data[4 * place + channel] ?? 0)) < 32);
      return [...Array(25).keys()].some(isAccent);
    }, pixel);
  }

  /** Red, green and blue of the scene, without its texts. */
  colorAt(pixel: Pixel): Promise<number[]> {
    const canvas = this.picture.locator('canvas').first();
    return canvas.evaluate((source: HTMLCanvasElement, { x, y }) => {
      const ratio = source.width / source.clientWidth;
      const pen = new OffscreenCanvas(1, 1).getContext('2d');
      pen?.drawImage(source, -Math.floor(x * ratio), -Math.floor(y * ratio));
      return [...(pen?.getImageData(0, 0, 1, 1).data ?? [])].slice(0, 3);
    }, pixel);
  }
}

export const test = base.extend<{ space: SpacePage }>({
  space: async ({ page, workbench }, use) => use(new SpacePage(page, workbench)),
});

export { expect };
