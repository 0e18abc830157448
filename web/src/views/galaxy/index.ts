import './settings';
import '../routing/settings';
import { isPair } from '../../compare/pair';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const galaxyView: View = {
  id: 'galaxy',
  title: 'Expert Galaxy',
  dimension: '3D',
  applies: ({ node }) => expressionOf(node.address) === undefined && !isPair(),
  needsValues: false,
  Component: deferred(() => import('./GalaxyView').then((loaded) => loaded.GalaxyView)),
};
