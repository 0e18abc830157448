import { Channel, figureOf, type Patch } from './patch';

/** Any change of a block that was all zeros is beyond every range, yet finite, so that it is not taken for a fault. */
export const LARGEST_RATIO = 1e30;

/** A patch of a change, with each block in units of the RMS that it has in the same patch of A. */
export function relativePatch(change: Patch, base: Patch): Patch {
  const data = change.data.slice();
  const channels = Object.keys(Channel).length;
  for (let block = 0; block < change.rows * change.cols; block++) {
    const size = figureOf(change, block, Channel.rms);
    const unit = Math.max(figureOf(base, block, Channel.rms) || 0, size / LARGEST_RATIO);
    for (const channel of [Channel.rms, Channel.mean, Channel.extreme]) {
      data[block * channels + channel] = size > 0 ? figureOf(change, block, channel) / unit : 0;
    }
  }
  return { ...change, data, scale: 1 };
}
