import './settings';
import { expressionOf } from '../../context/spot';
import { run } from '../../runtime/state';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const flowView: View = {
  id: 'flow',
  title: 'Runtime Flow',
  dimension: '3D',
  applies: ({ node }) => run.value !== undefined && expressionOf(node.address) === undefined,
  isDefault: ({ tensor }) => tensor === undefined,
  needsValues: false,
  Component: deferred(() => import('./FlowView').then((loaded) => loaded.FlowView)),
};
