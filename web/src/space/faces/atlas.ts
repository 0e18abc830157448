import { DataTexture, LinearFilter } from 'three';
import type { Patch } from '../../views/heatmap/data/patch';
import { colorOfBlock, type Paint, samePaint } from './paint';
import { Shelves, type Slot } from './shelves';

const FIRST_SIDE = 512;
/** The largest texture that WebGL2 promises. It takes 16 MiB. */
const LARGEST_SIDE = 2048;
const TEXEL_BYTES = 4;

/** One texture with a texel for each block of the patches in view. When it is full, it is packed afresh. */
export class Atlas {
  private shelves = new Shelves(FIRST_SIDE);
  private texels = new Uint8ClampedArray(FIRST_SIDE * FIRST_SIDE * TEXEL_BYTES);
  private readonly entries = new Map<Patch, { slot: Slot; paint?: Paint }>();
  texture = this.newTexture();

  get bytes(): number {
    return this.texels.byteLength;
  }

  slotOf(patch: Patch): Slot | undefined {
    return this.entries.get(patch)?.slot;
  }

  /** Makes room for the patches and colours them. If the largest atlas cannot hold them all, the last are left out. */
  hold(wanted: ReadonlyMap<Patch, Paint>): void {
    const patches = [...wanted.keys()];
    while (!this.place(patches)) {
      const holdsOthers = [...this.entries.keys()].some((patch) => !wanted.has(patch));
      if (!holdsOthers && this.shelves.side === LARGEST_SIDE) {
        break;
      }
      this.empty(holdsOthers ? this.shelves.side : 2 * this.shelves.side);
    }
    for (const [patch, paint] of wanted) {
      const entry = this.entries.get(patch);
      if (entry && !(entry.paint && samePaint(entry.paint, paint))) {
        entry.paint = paint;
        this.color(patch, entry.slot, paint);
      }
    }
  }

  dispose(): void {
    this.texture.dispose();
  }

  private place(patches: readonly Patch[]): boolean {
    let allFit = true;
    for (const patch of patches.filter((each) => !this.entries.has(each))) {
      const slot = this.shelves.take(patch.cols, patch.rows);
      if (slot) {
        this.entries.set(patch, { slot });
      } else {
        allFit = false;
      }
    }
    return allFit;
  }

  private empty(side: number): void {
    const grows = side > this.shelves.side;
    this.entries.clear();
    this.shelves = new Shelves(side);
    if (grows) {
      this.texels = new Uint8ClampedArray(side * side * TEXEL_BYTES);
      this.texture.dispose();
      this.texture = this.newTexture();
    }
  }

  private newTexture(): DataTexture {
    const { side } = this.shelves;
    const texture = new DataTexture(new Uint8Array(this.texels.buffer), side, side);
    texture.minFilter = LinearFilter;
    texture.magFilter = LinearFilter;
    return texture;
  }

  private color(patch: Patch, slot: Slot, paint: Paint): void {
    const { texels } = this;
    for (let y = 0; y < patch.rows; y++) {
      let at = ((slot.y + y) * this.shelves.side + slot.x) * TEXEL_BYTES;
      for (let x = 0; x < patch.cols; x++, at += TEXEL_BYTES) {
        const [red, green, blue] = colorOfBlock(patch, y * patch.cols + x, paint);
        texels[at] = red;
        texels[at + 1] = green;
        texels[at + 2] = blue;
      }
    }
    this.texture.needsUpdate = true;
  }
}
