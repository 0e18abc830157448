import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { test as base, expect, type Workbench } from './fixture';
import { type TestTensor, writeSafetensors } from './safetensors';

export interface Pixel {
  x: number;
  y: number;
  red: number;
  green: number;
  blue: number;
}

export type Spot = Pick<Pixel, 'x' | 'y'>;

/** The plot as it is on the screen, with everything that is drawn over it. */
export class Picture {
  constructor(
    readonly width: number,
    readonly height: number,
    private readonly rgba: Buffer,
  ) {}

  at({ x, y }: Spot): Pixel {
    const offset = 4 * (Math.floor(y) * this.width + Math.floor(x));
    const [red = 0, green = 0, blue = 0] = this.rgba.subarray(offset, offset + 3);
    return { x, y, red, green, blue };
  }

  where(holds: (pixel: Pixel) => boolean): Pixel[] {
    const found: Pixel[] = [];
    for (let y = 0; y < this.height; y++) {
      for (let x = 0; x < this.width; x++) {
        const pixel = this.at({ x, y });
        if (holds(pixel)) {
          found.push(pixel);
        }
      }
    }
    return found;
  }

  equals(other: Picture): boolean {
    return this.rgba.equals(other.rgba);
  }
}

const LINEAR = Float64Array.from({ length: 256 }, (_, byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);

/** CIE L*: 0 is black, 100 is white, and a step of 2 can just be seen. */
export function lightness({ red, green, blue }: Pixel): number {
  return (
    116 * Math.cbrt(0.2126 * (LINEAR[red] ?? 0) + 0.7152 * (LINEAR[green] ?? 0) + 0.0722 * (LINEAR[blue] ?? 0)) - 16
  );
}

export const isAmber = ({ red, blue }: Pixel): boolean => red > blue + 60;
export const isBlue = ({ red, blue }: Pixel): boolean => blue > red + 60;
export const isMagenta = ({ red, green, blue }: Pixel): boolean => red > 230 && green < 80 && blue > 190;

/** The heatmap, as a user sees and works it. */
export class HeatmapPage {
  readonly root: Locator;
  readonly plot: Locator;
  readonly legend: Locator;
  readonly readout: Locator;

  constructor(
    private readonly page: Page,
    private readonly workbench: Workbench,
  ) {
    this.root = page.locator('.heatmap');
    this.plot = page.getByRole('application', { name: 'Heatmap' });
    this.legend = page.locator('.heatmap-legend');
    this.readout = page.locator('.heatmap-readout');
  }

  /** Opens a file of one tensor, and selects that. */
  async open(tensor: TestTensor): Promise<void> {
    const file = writeSafetensors(join(this.workbench.folder, 'model.safetensors'), { 'probe.weight': tensor });
    await this.workbench.open(file, { node: 'probe.weight' });
  }

  async show(tensor: TestTensor): Promise<void> {
    await this.open(tensor);
    await this.settle();
  }

  /** Waits until all that the view needs has arrived and is painted. */
  async settle(): Promise<void> {
    await this.painted();
    await expect(this.root.locator('.heatmap-caption')).toBeVisible();
    await expect(this.root).toHaveAttribute('aria-busy', 'false');
    await this.painted();
  }

  /** A key of the URL's hash. */
  param(key: string): Promise<string | null> {
    return this.page.evaluate((name) => new URLSearchParams(location.hash.slice(1)).get(name), key);
  }

  /** Edits the URL, as pasting a link would. */
  async go(params: Record<string, string>): Promise<void> {
    await this.page.evaluate((changes) => {
      const present = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
      location.hash = new URLSearchParams({ ...present, ...changes }).toString();
    }, params);
  }

  async visit(params: Record<string, string>): Promise<void> {
    await this.go(params);
    await this.settle();
  }

  async press(key: string): Promise<void> {
    await this.plot.press(key);
    await this.settle();
  }

  async picture(): Promise<Picture> {
    const png = (await this.plot.screenshot()).toString('base64');
    const { width, height, rgba } = await this.page.evaluate(async (encoded) => {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0))]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d', { willReadFrequently: true });
      context?.drawImage(bitmap, 0, 0);
      const pixels = context?.getImageData(0, 0, bitmap.width, bitmap.height).data;
      return { width: bitmap.width, height: bitmap.height, rgba: new Uint8Array(pixels ?? []) };
    }, png);
    return new Picture(width, height, Buffer.from(rgba));
  }

  /** The spot so many pixels from the plot's middle. */
  async fromMiddle(x = 0, y = 0): Promise<Spot> {
    const { width = 0, height = 0 } = (await this.plot.boundingBox()) ?? {};
    return { x: width / 2 + x, y: height / 2 + y };
  }

  private async painted(): Promise<void> {
    await this.page.evaluate(async () => {
      for (let frame = 0; frame < 3; frame++) {
        await new Promise(requestAnimationFrame);
      }
    });
  }
}

export const test = base.extend<{ heatmap: HeatmapPage }>({
  heatmap: ({ page, workbench }, use) => use(new HeatmapPage(page, workbench)),
});

export { expect };
