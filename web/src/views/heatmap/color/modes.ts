// The table of shadings. The menu, the commands, the URL and the legend all come from it.
import { ApiError } from '../../../api/client';
import type { Figures, Layout, Tensor } from '../../../api/types';
import { expressionOf, operandOf, referenceOf } from '../../../context/spot';
import { formatCount, formatShare, formatValue } from '../../../ui/format';
import { Registry } from '../../../ui/registry';
import type { Subject } from '../data/subject';
import { countOf, hasFigure } from '../data/summary';
import type { Derived, Mode } from './mode';
import { twoDigits } from './scale';
import { EXTREME, MEAN, RMS, SHARE, type Shading, type Shadings } from './shading';

export const AUTO: Mode = {
  id: 'auto',
  label: 'Auto',
  group: 'Values',
  explanation: 'The RMS of each block, and signed values once cells can be made out',
  far: RMS,
  near: MEAN,
};

const OF_CHANGE = {
  group: 'Change',
  isFor: ({ change }) => change !== undefined,
  whyNot: ({ change }) => (change ? undefined : 'needs the change between two models'),
} satisfies Partial<Mode>;

export const DIFF: Mode = {
  ...AUTO,
  ...OF_CHANGE,
  id: 'diff',
  label: 'Diff: A, B and Δ',
  explanation: 'Both sides on one range, beside their change, under one camera',
  showsSides: true,
};

const RELATIVE: Mode = {
  ...OF_CHANGE,
  id: 'relative',
  label: 'Relative change',
  explanation: "The RMS of each block's Δ over that of its values in A. A single value shows Δ ÷ |A|",
  far: { ...RMS, tone: 'leaning', isRelative: true, ofBlock: '‖Δ‖ ÷ ‖A‖', ofCell: 'Δ ÷ |A|' },
  near: { ...MEAN, tone: 'change', isRelative: true, ofBlock: 'Mean Δ ÷ RMS of A', ofCell: 'Δ ÷ |A|' },
  otherUnit: true,
  hidesRings: true,
};

function everywhere(shading: Shading): Shadings {
  return { far: shading, near: shading };
}

function sigmaOf(figures: Figures): number {
  return countOf(figures, 'rms');
}

export const EXTREMES: Mode = {
  id: 'extreme',
  label: 'Extreme',
  group: 'Values',
  explanation: 'The value of largest magnitude in each block, with its sign',
  ...everywhere(EXTREME),
};

const SPARSITY: Mode = {
  id: 'sparsity',
  label: 'Sparsity',
  group: 'Thresholds',
  explanation: "The share of each block's values that are zero, or within so many σ of it",
  ...everywhere({ ...SHARE, ofBlock: 'Share near zero', ofCell: 'Near zero (100%) or not' }),
  dial: { key: 'near', label: 'Within', unit: 'σ', initial: 0, stops: () => [0, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 1] },
  counts: (near, figures) => ({ low: 0, high: near * sigmaOf(figures), magnitudes: true }),
  remark(near, figures) {
    if (near > 0) {
      return `Magnitudes up to ${formatValue(near * sigmaOf(figures))}`;
    }
    const share = countOf(figures, 'sparsity');
    return share > 0 ? `${formatShare(share)} are exactly 0` : 'No exact zeros: move the slider';
  },
};

const OUTLIERS: Mode = {
  id: 'outliers',
  label: 'Outliers',
  group: 'Thresholds',
  explanation: "Only the values beyond so many σ, where σ is the tensor's RMS, coloured by sign and size",
  ...everywhere(EXTREME),
  hidesRings: true,
  dial: { key: 'beyond', label: 'Beyond', unit: 'σ', initial: 4, stops: () => [1, 2, 3, 4, 5, 6, 8, 10, 20, 50, 100] },
  coloring(beyond, figures) {
    const low = Math.min(beyond * (sigmaOf(figures) || 1), Number.MAX_VALUE / 4);
    const high = twoDigits(Math.max(countOf(figures, 'absmax'), 2 * low));
    return { ramp: 'signed', scale: 'log', low, high, magnitudes: false };
  },
  remark(beyond, figures) {
    const largest = countOf(figures, 'absmax') / sigmaOf(figures);
    const words = `lies at ${formatValue(largest)} σ`;
    if (!Number.isFinite(largest)) {
      return undefined;
    }
    return largest >= beyond ? `The largest ${words}` : `None: the largest ${words}`;
  },
};

/** The scheme whose scales are shown for a tensor that has none. */
const SUPPOSED_SCHEME = 'int4_g128';

async function scalesOf({ api, address, tensor }: Subject, _: number, signal: AbortSignal): Promise<Derived> {
  const supposed = `=${operandOf(address)}.quantize("${SUPPOSED_SCHEME}")`;
  const grouping = tensor.grouping ?? (await api.detail(supposed, signal)).tensor?.grouping;
  if (!grouping?.scales) {
    const cause = `${SUPPOSED_SCHEME} gives this tensor no scales`;
    throw new ApiError(400, { subject: address, cause, cure: 'choose another shading' });
  }
  // Groups that are scattered over the columns are given as single cells.
  const size = `${formatCount(grouping.rows)} × ${formatCount(grouping.cols)} values`;
  const groups = `scale for every ${grouping.rows * grouping.cols > 1 ? size : 'group of scattered columns'}`;
  return {
    detail: await api.detail(grouping.scales, signal),
    label: tensor.grouping ? 'Group scale' : `Scale in ${SUPPOSED_SCHEME}`,
    remark: tensor.grouping ? `One ${groups}` : `What if ${SUPPOSED_SCHEME}: one ${groups}`,
    supposed: tensor.grouping ? undefined : { scheme: SUPPOSED_SCHEME, grouping },
  };
}

function whyNoMatrix({ layout }: Tensor): string | undefined {
  return Math.min(layout.rows, layout.cols) < 2 ? 'needs at least two rows and two columns' : undefined;
}

const GROUP_SCALES: Mode = {
  id: 'scales',
  label: 'Group scales',
  group: 'Quantisation',
  explanation: `The scale that each group of quantised values shares. For plain weights, those of ${SUPPOSED_SCHEME}`,
  ...everywhere(RMS),
  whyNot(tensor) {
    if (tensor.grouping) {
      return tensor.grouping.scales ? undefined : 'needs a format that stores scales';
    }
    return whyNoMatrix(tensor);
  },
  hidesRings: true,
  otherUnit: true,
  derive: scalesOf,
};

/** Every rank up to 8, and then four to an octave. */
function ranksOf({ rows, cols }: Layout): number[] {
  const full = Math.min(rows, cols);
  const ranks: number[] = [];
  for (let rank = 1; rank < full; rank += 2 ** Math.max(Math.floor(Math.log2(rank)) - 2, 0)) {
    ranks.push(rank);
  }
  return [...ranks, full];
}

const LOW_RANK = {
  group: 'Structure',
  far: RMS,
  near: MEAN,
  dial: { key: 'rank', label: 'Rank', unit: '', initial: 16, isWhole: true, stops: ranksOf },
  hidesRings: true,
  whyNot: whyNoMatrix,
  remark(_, figures, energy) {
    const whole = hasFigure(figures, 'relf') ? '‖Δ‖²' : '‖W‖²';
    return energy === undefined ? undefined : `Holds ${formatShare(Math.min(energy, 1))} of ${whole}`;
  },
} satisfies Partial<Mode>;

function correlation(id: string, lines: 'rows' | 'columns'): Mode {
  return {
    id,
    label: `${lines === 'rows' ? 'Row' : 'Column'} correlation`,
    group: 'Structure',
    explanation: `Pearson's r of every two ${lines}, as a square matrix of its own`,
    ...everywhere({ ...MEAN, ofBlock: 'Mean correlation', ofCell: 'Correlation', mayLeaveZero: true }),
    whyNot: whyNoMatrix,
    opens: `.${id}()`,
    pairs: lines === 'rows' ? 'rows' : 'cols',
  };
}

export const modes = new Registry<Mode>();

modes.register(
  AUTO,
  {
    id: 'mean',
    label: 'Signed value',
    group: 'Values',
    explanation: 'Values with their signs. A block shows its mean, in which noise cancels',
    ...everywhere(MEAN),
  },
  {
    id: 'rms',
    label: 'Magnitude',
    group: 'Values',
    explanation: 'The size of the values, whatever their sign. A block shows its RMS',
    ...everywhere(RMS),
  },
  EXTREMES,
  DIFF,
  RELATIVE,
  SPARSITY,
  OUTLIERS,
  GROUP_SCALES,
  {
    ...LOW_RANK,
    id: 'lowrank',
    label: 'SVD reconstruction',
    explanation: 'The nearest matrix of a rank, from the largest singular values',
    derive: async ({ api, address }, rank, signal) => ({
      detail: await api.detail(`=${operandOf(address)}.lowrank(${rank})`, signal),
      label: `Rank ${rank}`,
    }),
  },
  {
    ...LOW_RANK,
    id: 'residual',
    label: 'SVD residual',
    explanation: 'What the nearest matrix of a rank leaves out',
    derive: async ({ api, address }, rank, signal) => ({
      detail: await api.detail(`=${operandOf(address)} - ${operandOf(address)}.lowrank(${rank})`, signal),
      label: `Residual of rank ${rank}`,
    }),
  },
  correlation('row_corr', 'rows'),
  correlation('col_corr', 'columns'),
);

/** The mode that opens a node, and the reference of the tensor that it was opened from. */
export function originOf(address: string): { mode: Mode; reference: string } | undefined {
  const expression = expressionOf(address) ?? '';
  const mode = modes.all.value.find(({ opens }) => opens && expression.endsWith(opens));
  const operand = expression.slice(0, -(mode?.opens?.length ?? 0));
  const reference = referenceOf(operand);
  return mode && reference !== undefined ? { mode, reference } : undefined;
}
