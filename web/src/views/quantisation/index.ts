import type { View } from '../../shell/views';
import { hasQuantisation } from './actions';
import { QuantisationView } from './QuantisationView';

export const quantisationView: View = {
  id: 'quantization',
  title: 'Quantisation',
  dimension: '2D',
  applies: hasQuantisation,
  needsValues: true,
  Component: QuantisationView,
};
