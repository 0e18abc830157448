import { showsGroupOfPair } from '../../compare/pair';
import type { View } from '../../shell/views';
import { ChangeMapView } from './ChangeMapView';

export const changeMapView: View = {
  id: 'changemap',
  title: 'Change Map',
  dimension: '2D',
  applies: showsGroupOfPair,
  needsValues: false,
  Component: ChangeMapView,
};
