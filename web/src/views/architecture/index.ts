import './settings';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const architectureView: View = {
  id: 'architecture',
  title: 'Architecture',
  dimension: '3D',
  applies: ({ node }) => expressionOf(node.address) === undefined,
  needsValues: false,
  Component: deferred(() => import('./ArchitectureView').then((loaded) => loaded.ArchitectureView)),
};
