// What is drawn over and around the picture.
import { overlaySwitches } from '../../../shell/overlays';

/** The 3D views have these too. */
export const BOUNDARIES = [
  { id: 'heads', label: 'Head boundaries', explanation: 'The edges of heads, channels and other units' },
  { id: 'parts', label: 'Fused-part boundaries', explanation: 'The edges of parts such as q, k and v' },
  { id: 'groups', label: 'Quantisation boundaries', explanation: 'The edges of the groups that share a scale' },
] as const;

export const OVERLAYS = [
  { id: 'grid', label: 'Address grid', explanation: 'The edges of tiles, and of cells once they are large' },
  { id: 'shape', label: 'Shape labels', explanation: 'The shapes of the tensor, its parts and the selection' },
  ...BOUNDARIES,
  { id: 'strides', label: 'Stride markers', explanation: 'How the values lie in storage, and whether they are a view' },
  { id: 'norms', label: 'Norm strips', explanation: 'The L2 norm of each row and column, along the edges' },
  { id: 'tokens', label: 'Token labels', explanation: 'The tokens of an embedding, in its ruler' },
  { id: 'minimap', label: 'Minimap', explanation: 'Where the view lies in the matrix, while it is zoomed in' },
] as const;

export type Overlay = (typeof OVERLAYS)[number]['id'];

export const { isShown, toggleOverlay } = overlaySwitches<Overlay>(['heads', 'parts', 'norms', 'tokens', 'minimap']);
