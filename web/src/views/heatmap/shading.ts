import { clamp } from './box';
import type { Viewport } from './camera';
import type { Mosaic } from './levels';
import { blockSize, CELL_LEVELS, Channel, figureOf, type Levels, type Patch, sameLevels } from './patch';

/** A way to turn a block into a colour. */
export interface Shading {
  channel: Channel;
  /** A magnitude is drawn on a log scale, where twice as hot is the same step anywhere. A signed figure is linear. */
  ramp: 'magnitude' | 'signed';
  /** What the colour says of a block, and of a single value. */
  ofBlock: string;
  ofCell: string;
}

const RMS: Shading = { channel: Channel.rms, ramp: 'magnitude', ofBlock: 'RMS', ofCell: 'Magnitude' };
const MEAN: Shading = { channel: Channel.mean, ramp: 'signed', ofBlock: 'Mean', ofCell: 'Value' };
const EXTREME: Shading = { channel: Channel.extreme, ramp: 'signed', ofBlock: 'Signed extreme', ofCell: 'Value' };

/** A choice of shadings: one from afar, and one where single cells can be made out. */
export interface Mode {
  id: string;
  label: string;
  explanation: string;
  far: Shading;
  near: Shading;
}

export const MODES: readonly [Mode, ...Mode[]] = [
  {
    id: 'auto',
    label: 'Auto',
    explanation: 'The RMS of each block, and signed values once cells can be made out',
    far: RMS,
    near: MEAN,
  },
  { id: 'rms', label: 'RMS', explanation: 'The size of the values, whatever their sign', far: RMS, near: RMS },
  { id: 'mean', label: 'Mean', explanation: 'The mean of each block, in which noise cancels', far: MEAN, near: MEAN },
  {
    id: 'extreme',
    label: 'Extreme',
    explanation: 'The value of largest magnitude in each block, with its sign',
    far: EXTREME,
    near: EXTREME,
  },
];

/** The area in square pixels from which a cell can be made out. */
const VISIBLE_CELL = 6;

/** Picks a view's shading. The near one waits until its patches are there, so the picture turns in one step. */
export function shadingOf(mode: Mode, view: Viewport, mosaic: Mosaic, previous: Shading | undefined): Shading {
  const isNear = sameLevels(mosaic.levels, CELL_LEVELS) && view.rows.scale * view.cols.scale >= VISIBLE_CELL;
  const onlySharp = mosaic.sharp === mosaic.layers.length;
  const continues = previous === mode.near && mosaic.sharp > 0;
  return isNear && (onlySharp || continues) ? mode.near : mode.far;
}

/** The figures at the two ends of the ramp. */
export interface Range {
  low: number;
  high: number;
}

/** Where a figure lies on the ramp, from 0 to 1, as the shader computes it. */
export function shareOf(shading: Shading, { low, high }: Range, figure: number): number {
  if (shading.ramp === 'signed') {
    return clamp(0.5 + figure / high / 2, 0, 1);
  }
  return clamp(Math.log2(figure / low) / Math.log2(high / low), 0, 1);
}

/** The numbers of a legend: the ends, and a round one near the middle. */
export function legendTicks(shading: Shading, { low, high }: Range): number[] {
  return [low, shading.ramp === 'signed' ? 0 : twoDigits(Math.sqrt(low) * Math.sqrt(high)), high];
}

const SAMPLE_SIZE = 16384;

/** The non-zero magnitudes of an even sample of blocks, in ascending order. */
function sampleOf(patches: readonly Patch[], channel: Channel): Float64Array {
  const blocks = patches.reduce((sum, patch) => sum + patch.rows * patch.cols, 0);
  const stride = Math.max(blocks / SAMPLE_SIZE, 1);
  const sample: number[] = [];
  for (const patch of patches) {
    for (let k = 0; k * stride < patch.rows * patch.cols; k++) {
      // A fixed stride could visit the same few columns in every row. The golden ratio scatters it.
      const block = Math.floor((k + (stride > 1 ? (k * 0.618034) % 1 : 0)) * stride);
      sample.push(Math.abs(figureOf(patch, block, channel)));
    }
  }
  return Float64Array.from(sample.filter((magnitude) => magnitude > 0 && Number.isFinite(magnitude))).sort();
}

/** A range that a few wild blocks cannot stretch, and that does not blow faint noise up into a pattern. */
export function robustRange(patches: readonly Patch[], shading: Shading): Range {
  const sample = sampleOf(patches, shading.channel);
  const quantile = (share: number) => sample[Math.round(share * (sample.length - 1))] ?? 1;
  const median = quantile(0.5);
  if (shading.ramp === 'signed') {
    const high = twoDigits(clamp(quantile(0.99), median, median * 256));
    return { low: -high, high };
  }
  // The fewer values a block has, the more often all of them are tiny by chance. That tail would waste the ramp.
  const block = blockSize(patches[0] ?? CELL_LEVELS);
  const lowShare = Math.max(0.2 / (block.rows * block.cols), 0.01);
  return {
    low: twoDigits(clamp(quantile(lowShare), median / 64, median / 1.4)),
    high: twoDigits(clamp(quantile(0.995), median * 1.6, median * 256)),
  };
}

/** Rounds so that the legend's numbers are the range exactly, and one more patch seldom changes it. */
function twoDigits(value: number): number {
  return Number(clamp(value, Number.MIN_VALUE, 1.7e308).toPrecision(2));
}

/** Keeps a range per level, from the patches of that level that are at hand. */
export class Ranges {
  private readonly known = new Map<string, { patches: number; range: Range }>();

  of(shading: Shading, levels: Levels, atHand: readonly Patch[]): Range {
    const patches = atHand.filter((patch) => sameLevels(patch, levels));
    const id = `${shading.channel}/${levels.rowLevel}/${levels.colLevel}`;
    let entry = this.known.get(id);
    if (entry?.patches !== patches.length) {
      entry = { patches: patches.length, range: robustRange(patches, shading) };
      this.known.set(id, entry);
    }
    return entry.range;
  }
}
