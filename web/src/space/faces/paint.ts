// Blocks are coloured once, here, so that the shader only looks a colour up.
import { mixed, type Palette, type Rgb, rgbOf } from '../../views/heatmap/color/colors';
import { type Coloring, shadeOf } from '../../views/heatmap/color/scale';
import { blockOf, Channel, figureOf, type Patch } from '../../views/heatmap/data/patch';
import { area } from '../../views/heatmap/geometry/box';

/** All that decides the colours of a patch. */
export interface Paint {
  channel: Channel;
  coloring: Coloring;
  palette: Palette;
}

export function samePaint(a: Paint, b: Paint): boolean {
  const keys = ['low', 'high', 'scale', 'ramp', 'magnitudes', 'tone'] as const;
  return a.channel === b.channel && a.palette === b.palette && keys.every((key) => a.coloring[key] === b.coloring[key]);
}

/** NaN and Inf tint a block by their share of it, as in the 2D view. */
export function colorOfBlock(patch: Patch, block: number, { channel, coloring, palette }: Paint): Rgb {
  const nonFinite = figureOf(patch, block, Channel.nonFinite);
  const share = nonFinite > 0 ? nonFinite / area(blockOf(patch, block).cells) : 0;
  if (share >= 1) {
    return rgbOf(palette.nonFinite);
  }
  const color = shadeOf(coloring, palette, patch, block, channel);
  return share > 0 ? mixed(color, rgbOf(palette.nonFinite), share) : color;
}

/** Whether any block holds nothing but zeros. */
export function hasZeros(patch: Patch): boolean {
  for (let block = 0; block < patch.rows * patch.cols; block++) {
    if (figureOf(patch, block, Channel.rms) === 0 && figureOf(patch, block, Channel.nonFinite) === 0) {
      return true;
    }
  }
  return false;
}
