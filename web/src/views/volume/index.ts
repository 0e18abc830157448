import type { View } from '../registry';

export const volumeView: View = {
  id: 'volume',
  title: 'Volume',
  dimension: '3D',
  applies: () => false,
  needsValues: false,
  Component: () => null,
};
