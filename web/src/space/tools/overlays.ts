// What is drawn over a scene, whatever shades it. Those that mean the same in the heatmap are one switch with its own.
import * as heatmap from '../../views/heatmap/overlays/settings';
import { overlaySwitches } from '../../views/overlays';

export const OVERLAYS = [
  { id: 'labels', label: 'Labels', explanation: 'The names of layers, modules and tensors' },
  { id: 'shape', label: 'Captions', explanation: 'The second line of a label: a shape, a size or a share' },
  { id: 'links', label: 'Links', explanation: 'The residual stream, the flow of data and ties' },
  { id: 'grid', label: 'Address grid', explanation: 'The coordinates of each box, and the edges of tiles and cells' },
  ...heatmap.BOUNDARIES,
] as const;

export type Overlay = (typeof OVERLAYS)[number]['id'];

const own = overlaySwitches(['labels', 'captions', 'links']);

export function isShown(id: Overlay): boolean {
  if (id === 'shape') {
    return own.isShown('captions');
  }
  return id === 'labels' || id === 'links' ? own.isShown(id) : heatmap.isShown(id);
}

export function toggleOverlay(id: Overlay): void {
  if (id === 'shape') {
    own.toggleOverlay('captions');
  } else if (id === 'labels' || id === 'links') {
    own.toggleOverlay(id);
  } else {
    heatmap.toggleOverlay(id);
  }
}
