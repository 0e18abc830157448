import type { View } from '../registry';
import { whatIfView } from '../whatif';
import { OutliersView } from './OutliersView';

export const outliersView: View = {
  id: 'outliers',
  title: 'Outliers',
  dimension: '2D',
  applies: (detail) => whatIfView.applies(detail) && detail.node.shape.length !== 1,
  needsValues: true,
  Component: OutliersView,
};
