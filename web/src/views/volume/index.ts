import './commands';
import { deferred } from '../../space/deferred';
import type { View } from '../registry';

export const volumeView: View = {
  id: 'volume',
  title: 'Volume',
  dimension: '3D',
  applies: ({ tensor }) => tensor !== undefined,
  needsValues: true,
  Component: deferred(() => import('./VolumeView').then((loaded) => loaded.VolumeView)),
};
