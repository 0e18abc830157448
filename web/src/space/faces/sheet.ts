import type { Anatomy, Face, Thumbnail } from '../../api/types';
import { Ranges } from '../../views/heatmap/color/ranges';
import {
  Channel,
  decodePatch,
  figureOf,
  type Levels,
  type Patch,
  type PatchKey,
  patchId,
  sumOfSquares,
} from '../../views/heatmap/data/patch';
import { type Sides, sidesOf } from '../../views/heatmap/geometry/ticks';

const CHANNELS = Object.keys(Channel).length;

export function sheetId({ address, matrix }: Face): string {
  return `${matrix}/${address}`;
}

function bytesOf(base64: string): ArrayBuffer {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) {
    bytes[k] = text.charCodeAt(k);
  }
  return bytes.buffer;
}

/** What has arrived of one matrix. */
export class Sheet {
  readonly id: string;
  readonly address: string;
  readonly matrix: number;
  readonly ranges = new Ranges();
  /** By patchId, without the overview. */
  readonly patches = new Map<string, Patch>();
  /** It is absent until the engine has answered. */
  state: Thumbnail['state'] | undefined;
  /** The model has changed since the engine said that the matrix cannot be shown. */
  isOutdated = false;
  anatomy: Anatomy | undefined;
  sides: Sides | undefined;
  overview: Patch | undefined;
  /** Of the finite values. */
  rms = 0;

  constructor(face: Face) {
    this.id = sheetId(face);
    this.address = face.address;
    this.matrix = face.matrix;
  }

  get atHand(): Patch[] {
    return this.overview ? [this.overview, ...this.patches.values()] : [];
  }

  /** Whether any value is finite and not zero, so that a range means something. */
  get hasRange(): boolean {
    return this.overview?.data.some((figure, k) => k % CHANNELS === Channel.extreme && figure !== 0) ?? false;
  }

  has(key: PatchKey): boolean {
    return this.patches.has(patchId(key));
  }

  take({ state, key, patch: encoded, anatomy }: Thumbnail): void {
    this.state = state;
    this.isOutdated = false;
    if (anatomy) {
      this.anatomy = anatomy;
      this.sides = sidesOf(anatomy.shape, anatomy.axes, anatomy.layout);
    }
    if (state !== 'ready' || !this.anatomy) {
      return;
    }
    const patch = decodePatch(key, this.anatomy.layout, bytesOf(encoded));
    if (anatomy) {
      this.overview = patch;
      this.rms = rmsOf(patch);
    } else {
      this.patches.set(patchId(key), patch);
    }
  }

  /** The wanted patches that are here, then those that can stand in for the rest, the nearest in level first. */
  bestFirst(wanted: readonly PatchKey[], levels: Levels): Patch[] {
    const sharp = wanted.flatMap((key) => this.patches.get(patchId(key)) ?? []);
    if (wanted.length > 0 && sharp.length === wanted.length) {
      return sharp;
    }
    const away = (patch: Patch) =>
      Math.abs(patch.rowLevel - levels.rowLevel) + Math.abs(patch.colLevel - levels.colLevel);
    // Blocks far smaller than a pixel would show as noise.
    const isLegible = (patch: Patch) => patch.rowLevel + patch.colLevel >= levels.rowLevel + levels.colLevel - 2;
    const others = wanted.length > 0 ? [...this.patches.values()].filter(isLegible) : [];
    return [...sharp, ...others.sort((a, b) => away(a) - away(b)), ...(this.overview ? [this.overview] : [])];
  }
}

function rmsOf(whole: Patch): number {
  let finite = whole.cells.bottom * whole.cells.right;
  for (let block = 0; block < whole.rows * whole.cols; block++) {
    finite -= figureOf(whole, block, Channel.nonFinite);
  }
  return Math.sqrt(sumOfSquares([whole]) / Math.max(finite, 1));
}
