import type { View } from '../registry';

export const galaxyView: View = {
  id: 'galaxy',
  title: 'Expert Galaxy',
  dimension: '3D',
  applies: () => false,
  needsValues: false,
  Component: () => null,
};
