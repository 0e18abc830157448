import { registerOffer } from '../../commands/offer';
import { Choice } from '../../shell/choice';
import { addSetting, group } from '../../space/gauge/commands';
import { kinds } from '../plots/settings';

export const against = new Choice('against', 'Against', [
  {
    value: 'median',
    label: 'Relative',
    tip: 'Each figure beside the median of its role, so that roles can be compared.',
  },
  { value: 'nothing', label: 'Absolute', tip: 'The figures as they are, on one scale.' },
]);

addSetting('layerstack', against, {
  median: 'Shade the layers against each role’s median',
  nothing: 'Shade the layers by their figures as they are',
});
addSetting('layerstack', kinds, {
  matrices: 'Stack matrices',
  vectors: 'Stack vectors',
  all: 'Stack all tensors',
});

export const offeredStandout = registerOffer({
  id: 'layerstack.nextStandout',
  title: 'Select the next standout of the Layer Stack',
  key: 'O',
  group,
});
