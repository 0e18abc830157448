import './settings';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const layerStackView: View = {
  id: 'layerstack',
  title: 'Layer Stack',
  dimension: '3D',
  applies: ({ node }) => expressionOf(node.address) === undefined,
  needsValues: false,
  Component: deferred(() => import('./LayerStackView').then((loaded) => loaded.LayerStackView)),
};
