import { showsGroupOfPair } from '../../compare/pair';
import type { View } from '../../shell/views';
import { AlignmentView } from './AlignmentView';

export const alignmentView: View = {
  id: 'alignment',
  title: 'Alignment',
  dimension: '2D',
  applies: showsGroupOfPair,
  needsValues: false,
  Component: AlignmentView,
};
