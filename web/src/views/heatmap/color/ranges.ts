import { clamp } from '../../../ui/clamp';
import { blockSize, CELL_LEVELS, type Channel, figureOf, type Levels, type Patch, sameLevels } from '../data/patch';
import { LARGEST_RATIO } from '../data/relative';
import { type Coloring, coloringWithin, type Limits, type Scale, twoDigits } from './scale';
import { type Shading, usualScale } from './shading';

const SAMPLE_SIZE = 16384;
/** Where a log scale of probabilities begins. */
const LEAST_PROBABILITY = 1e-4;

/** The finite figures of an even sample of blocks. */
function sampleOf(patches: readonly Patch[], channel: Channel): Float64Array {
  const blocks = patches.reduce((sum, patch) => sum + patch.rows * patch.cols, 0);
  const stride = Math.max(blocks / SAMPLE_SIZE, 1);
  const sample: number[] = [];
  for (const patch of patches) {
    for (let k = 0; k * stride < patch.rows * patch.cols; k++) {
      // A fixed stride could visit the same few columns in every row. The golden ratio scatters it.
      const block = Math.floor((k + (stride > 1 ? (k * 0.618034) % 1 : 0)) * stride);
      sample.push(figureOf(patch, block, channel));
    }
  }
  return Float64Array.from(sample.filter(Number.isFinite));
}

/** A sample with fewer blocks that changed says too little of them. */
const LEAST_CHANGED = 64;

/** An even sample would miss the few blocks of a sparse edit, so then all are looked at. */
function changesOf(patches: readonly Patch[], { channel, isRelative }: Shading): Float64Array {
  const beyond = isRelative ? LARGEST_RATIO / 2 : Number.POSITIVE_INFINITY;
  const isChanged = (figure: number) => figure !== 0 && Math.abs(figure) < beyond;
  const sample = sampleOf(patches, channel).filter(isChanged);
  if (sample.length >= LEAST_CHANGED) {
    return sample;
  }
  const all: number[] = [];
  for (const patch of patches) {
    for (let block = 0; block < patch.rows * patch.cols; block++) {
      const figure = figureOf(patch, block, channel);
      if (isChanged(figure)) {
        all.push(figure);
      }
    }
  }
  return Float64Array.from(all);
}

/** The 1st to the 99th percentile, if these lie apart and on one side of zero. */
function oneSidedLimits(figures: Float64Array): Limits | undefined {
  const sorted = figures.slice().sort();
  const ends = [0.01, 0.99].map((share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0);
  // Ends that lie close together need more digits to stay apart.
  for (const digits of [2, 3, 4]) {
    const [low = 0, high = 0] = ends.map((end) => Number(end.toPrecision(digits)));
    if (low < high) {
      return low * high > 0 ? { low, high, magnitudes: false } : undefined;
    }
  }
  return undefined;
}

/** A range that a few wild blocks cannot stretch, and that does not blow faint noise up into a pattern. */
export function robustLimits(patches: readonly Patch[], shading: Shading, scale: Scale): Limits {
  const { channel, kind, mayLeaveZero, tone } = shading;
  if (shading.isProbability) {
    return { low: scale === 'log' ? LEAST_PROBABILITY : 0, high: 1, magnitudes: true };
  }
  const figures = tone ? changesOf(patches, shading) : sampleOf(patches, channel);
  const oneSided = mayLeaveZero && scale === 'linear' && oneSidedLimits(figures);
  if (oneSided) {
    return oneSided;
  }
  const sample = figures
    .map(Math.abs)
    .filter((magnitude) => magnitude > 0)
    .sort();
  const quantile = (share: number) => sample[Math.round(share * (sample.length - 1))] ?? 1;
  const median = quantile(0.5);
  const upTo = (end: number, low = 0): Limits => {
    return { low, high: twoDigits(kind === 'share' ? Math.min(end, 1) : end), magnitudes: true };
  };
  if (scale === 'symlog') {
    return upTo(clamp(quantile(1), median * 16, median * 1024));
  }
  if (shading.isRelative && scale === 'linear' && sameLevels(patches[0] ?? CELL_LEVELS, CELL_LEVELS)) {
    // Single weights near zero give ratios without bound, which would leave all others dark.
    return upTo(quantile(0.9));
  }
  if (kind === 'signed' && scale === 'linear') {
    return upTo(clamp(quantile(0.99), median, median * 256));
  }
  const high = clamp(quantile(0.995), median * 1.6, median * 256);
  if (scale === 'linear') {
    return upTo(high);
  }
  // The fewer values a block has, the more often all of them are tiny by chance. That tail would waste the ramp.
  const block = blockSize(patches[0] ?? CELL_LEVELS);
  const lowShare = Math.max(0.2 / (block.rows * block.cols), 0.01);
  return upTo(high, twoDigits(clamp(quantile(lowShare), median / 64, median / 1.4)));
}

/** What is wanted of the colours. Whatever is absent is chosen to suit the blocks. */
export interface Wishes {
  scale?: Scale;
  limits?: Limits;
  /** It leaves nothing to choose. */
  coloring?: Coloring;
}

/** Keeps a range per level, from the patches of that level that are at hand. */
export class Ranges {
  private readonly known = new Map<string, { patches: number; limits: Limits }>();

  coloringOf(shading: Shading, wishes: Wishes, levels: Levels, atHand: readonly Patch[]): Coloring {
    const { tone } = shading;
    if (wishes.coloring) {
      return { ...wishes.coloring, tone };
    }
    const scale = wishes.scale ?? usualScale(shading);
    const limits = wishes.limits ?? this.limitsOf(shading, scale, levels, atHand);
    return { ...coloringWithin(limits, scale, shading.kind === 'signed'), tone };
  }

  private limitsOf(shading: Shading, scale: Scale, levels: Levels, atHand: readonly Patch[]): Limits {
    const patches = atHand.filter((patch) => sameLevels(patch, levels));
    const id = [shading.kind, shading.channel, scale, levels.rowLevel, levels.colLevel].join('/');
    let entry = this.known.get(id);
    if (entry?.patches !== patches.length) {
      entry = { patches: patches.length, limits: robustLimits(patches, shading, scale) };
      this.known.set(id, entry);
    }
    return entry.limits;
  }
}
