import type { Screen } from '../camera/pose';

/** All that a 3D view may hold on the GPU. The picture's resolution gives way to keep to it. */
export const GPU_BUDGET = 256 << 20;
/** Colour and depth at four samples, and two resolved copies. */
export const BYTES_PER_PIXEL = 40;
const RATIO_STEP = 0.25;

/** The sharpest pixel ratio, up to the display's, whose buffers fit beside what is held already. */
export function affordableRatio({ width, height }: Screen, display: number, held: number): number {
  const most = Math.sqrt(Math.max(GPU_BUDGET - held, 0) / BYTES_PER_PIXEL / (width * height));
  return most >= display ? display : Math.max(Math.floor(most / RATIO_STEP), 1) * RATIO_STEP;
}

/** What the last picture cost. */
export interface Cost {
  frames: number;
  drawCalls: number;
  /** Of solids, floors and lines. Layers have budgets of their own. */
  instances: number;
  gpuBytes: number;
  /** The milliseconds that it took to prepare. */
  time: number;
}
