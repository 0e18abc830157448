// The heatmap's shadings of a quantised pair.
import type { Tensor } from '../../api/types';
import { operandOf } from '../../context/spot';
import { formatCount } from '../../ui/format';
import type { Mode } from '../heatmap/color/mode';
import { modes } from '../heatmap/color/modes';
import { MEAN, RMS, type Shading } from '../heatmap/color/shading';

function whyNotQuantised({ change }: Tensor): string | undefined {
  return change?.quantised ? undefined : 'needs the change between a tensor and a quantised one';
}

const OF_QUANTISED = {
  group: 'Quantisation',
  isFor: (tensor) => whyNotQuantised(tensor) === undefined,
  whyNot: whyNotQuantised,
  hidesRings: true,
} satisfies Partial<Mode>;

export const WEIGHT_ERROR: Mode = {
  ...OF_QUANTISED,
  id: 'quant_error',
  label: 'Quantisation error',
  explanation: 'The quantised value less the original, once any channel scales such as those of AWQ are undone',
  far: RMS,
  near: MEAN,
  derive: async ({ api, address }, _, signal) => ({
    detail: await api.detail(`=${operandOf(address)}.quant_error()`, signal),
    label: 'Quantised − original',
    remark: 'Any channel scales are undone',
  }),
};

const OF_GROUPS: Shading = { ...RMS, mayLeaveZero: true };

export const GROUP_ERROR: Mode = {
  ...OF_QUANTISED,
  id: 'group_error',
  label: 'Error by group',
  explanation: 'The relative error of each group of weights that share a scale',
  far: OF_GROUPS,
  near: OF_GROUPS,
  otherUnit: true,
  whyNot(tensor) {
    const { rows = 1, cols = 1 } = tensor.grouping ?? {};
    return whyNotQuantised(tensor) ?? (rows * cols > 1 ? undefined : 'needs groups that are rectangles');
  },
  async derive({ api, address, tensor: { grouping } }, _, signal) {
    return {
      detail: await api.detail(`=${operandOf(address)}.group_error()`, signal),
      label: 'Error of the group',
      remark: grouping && `‖error‖ ÷ ‖weights‖ of every ${formatCount(grouping.rows)} × ${formatCount(grouping.cols)}`,
    };
  },
};

modes.register(WEIGHT_ERROR, GROUP_ERROR);
