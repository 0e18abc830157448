import './settings';
import { isPair } from '../../compare/pair';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const diffView: View = {
  id: 'diff',
  title: 'Diff',
  dimension: '3D',
  applies: ({ node }) => isPair() && expressionOf(node.address) === undefined,
  needsValues: false,
  Component: deferred(() => import('./DiffView').then((loaded) => loaded.DiffView)),
};
