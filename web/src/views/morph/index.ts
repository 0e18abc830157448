import './settings';
import { inspection } from '../../context';
import { expressionOf } from '../../context/spot';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const morphView: View = {
  id: 'morph',
  title: 'Morph',
  dimension: '3D',
  applies: ({ node }) => Boolean(inspection.model.value?.morph) && expressionOf(node.address) === undefined,
  isDefault: ({ tensor }) => tensor === undefined,
  needsValues: false,
  Component: deferred(() => import('./MorphView').then((loaded) => loaded.MorphView)),
};
