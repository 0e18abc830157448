import type { View } from '../../shell/views';
import { whatIfView } from '../whatif';
import { OutliersView } from './OutliersView';

export const outliersView: View = {
  id: 'outliers',
  title: 'Outliers',
  dimension: '2D',
  applies: (detail) => detail.tensor === undefined && whatIfView.applies(detail),
  needsValues: true,
  Component: OutliersView,
};
