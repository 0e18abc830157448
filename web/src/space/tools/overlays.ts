// What is drawn over a scene, whatever shades it. Those that mean the same in the heatmap are one switch with its own.

import { overlaySwitches } from '../../shell/overlays';
import * as heatmap from '../../views/heatmap/overlays/settings';

export const OVERLAYS = [
  { id: 'labels', label: 'Labels', explanation: 'The names of layers, modules and tensors' },
  { id: 'captions', label: 'Captions', explanation: 'The second line of a label: a shape, a size or a share' },
  { id: 'links', label: 'Links', explanation: 'The residual stream, the flow of data and ties' },
  { id: 'grid', label: 'Address grid', explanation: 'The coordinates of each box, and the edges of tiles and cells' },
  { id: 'shape', label: 'Shape labels', explanation: 'The shape of each tensor' },
  { id: 'strides', label: 'Stride markers', explanation: 'The strides of each tensor, and whether it is a view' },
  ...heatmap.BOUNDARIES,
] as const;

type Overlay = (typeof OVERLAYS)[number]['id'];

const OWN = ['labels', 'captions', 'links'] as const;
const own = overlaySwitches(OWN);

function isOwn(id: Overlay): id is (typeof OWN)[number] {
  return OWN.some((each) => each === id);
}

export function isShown(id: Overlay): boolean {
  return isOwn(id) ? own.isShown(id) : heatmap.isShown(id);
}

export function toggleOverlay(id: Overlay): void {
  if (isOwn(id)) {
    own.toggleOverlay(id);
  } else {
    heatmap.toggleOverlay(id);
  }
}
