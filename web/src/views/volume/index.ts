import './commands';
import type { View } from '../../shell/views';
import { deferred } from '../../space/deferred';

export const volumeView: View = {
  id: 'volume',
  title: 'Volume',
  dimension: '3D',
  applies: ({ tensor }) => tensor !== undefined,
  needsValues: true,
  Component: deferred(() => import('./VolumeView').then((loaded) => loaded.VolumeView)),
};
