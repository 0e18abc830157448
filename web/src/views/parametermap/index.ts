import './settings';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const parameterMapView: View = {
  id: 'parametermap',
  title: 'Parameter Map',
  dimension: '3D',
  applies: ({ node }) => expressionOf(node.address) === undefined,
  needsValues: false,
  Component: deferred(() => import('./ParameterMapView').then((loaded) => loaded.ParameterMapView)),
};
