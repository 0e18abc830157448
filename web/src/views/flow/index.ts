import './settings';
import { expressionOf } from '../../context/spot';
import { run } from '../../runtime/state';
import { deferred } from '../../space/deferred';
import type { View } from '../registry';

export const flowView: View = {
  id: 'flow',
  title: 'Runtime Flow',
  dimension: '3D',
  applies: ({ node }) => run.value !== undefined && expressionOf(node.address) === undefined,
  isDefault: ({ tensor }) => tensor === undefined,
  needsValues: false,
  Component: deferred(() => import('./FlowView').then((loaded) => loaded.FlowView)),
};
