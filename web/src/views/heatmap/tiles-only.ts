import type { Tensor } from '../../api/types';

/** Whether a picture must do with the statistics of tiles: a run kept no more, or the values are still remote. */
export function hasOnlyTiles(tensor: Tensor): boolean {
  return tensor.recorded !== undefined || tensor.indexOnly === true;
}
