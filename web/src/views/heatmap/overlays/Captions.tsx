import type { JSX } from 'preact';
import type { Grouping } from '../../../api/types';
import { formatCount, formatShape } from '../../../ui/format';
import type { Viewport } from '../geometry/camera';
import type { Heatmap } from '../heatmap';
import { gridStep, TILE_SIDE } from '../tools/grid';
import { areGroupsCrowded, areGroupsScattered } from './boundaries';
import { describeShape, describeStrides } from './labels';
import { isShown } from './settings';

function describeGrid({ rows, cols }: Viewport): string {
  const tiles = [rows, cols].map((track) => gridStep(track) / TILE_SIDE);
  const mesh = tiles.every((count) => count === 1) ? 'tiles' : `${tiles.map(formatCount).join(' × ')} tiles`;
  return `Grid: ${mesh} of ${TILE_SIDE} × ${TILE_SIDE}`;
}

function describeGroups(view: Viewport, grouping: Grouping | undefined): string {
  if (!grouping) {
    return 'Not quantised in groups';
  }
  if (areGroupsScattered(grouping)) {
    return 'The groups that share a scale are scattered, so they have no edges';
  }
  const advice = areGroupsCrowded(view, grouping) ? ': zoom in to see every edge' : '';
  return `Groups of ${formatShape([grouping.rows, grouping.cols])} share a scale${advice}`;
}

/** What the overlays show, in words, so that one with nothing to draw still answers. */
export function Captions({ heatmap, view }: { heatmap: Heatmap; view: Viewport }): JSX.Element {
  const { shape, dtype, tensor } = heatmap.subject;
  const scheme = heatmap.choice.derived.value?.supposed?.scheme;
  const supposition = scheme ? ` (what if ${scheme})` : '';
  return (
    <div class="heatmap-captions">
      {isShown('shape') && <p>{describeShape(shape, dtype, view)}</p>}
      {isShown('grid') && <p>{describeGrid(view)}</p>}
      {isShown('groups') && <p>{describeGroups(view, heatmap.grouping.value) + supposition}</p>}
      {isShown('strides') && <p>{describeStrides(tensor.strides)}</p>}
    </div>
  );
}
