import './settings';
import { expressionOf } from '../../context/spot';
import { deferred } from '../../space/deferred';
import type { View } from '../registry';

export const layerStackView: View = {
  id: 'layerstack',
  title: 'Layer Stack',
  dimension: '3D',
  applies: ({ node }) => expressionOf(node.address) === undefined,
  needsValues: false,
  Component: deferred(() => import('./LayerStackView').then((loaded) => loaded.LayerStackView)),
};
