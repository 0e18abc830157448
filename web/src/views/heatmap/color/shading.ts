import { CELL_LEVELS, Channel, sameLevels } from '../data/patch';
import type { Viewport } from '../geometry/camera';
import type { Mosaic } from '../geometry/levels';
import type { Scale, Tone } from './scale';

/** The figure of a block that its colour shows. */
export interface Shading {
  channel: Channel;
  /** A share runs from 0 to 1. The others are in the unit of the values. */
  kind: 'magnitude' | 'signed' | 'share';
  /** What the colour says of a block, and of a single value. */
  ofBlock: string;
  ofCell: string;
  /** Signed figures that share a sign get a range of their own, and not one around zero. */
  mayLeaveZero?: boolean;
  tone?: Tone;
  /** The figures are in units of A's, and are written as percentages. */
  isRelative?: boolean;
  /** Every picture has the same range, which ends at 1. */
  isProbability?: boolean;
}

export const RMS: Shading = { channel: Channel.rms, kind: 'magnitude', ofBlock: 'RMS', ofCell: 'Magnitude' };
export const MEAN: Shading = { channel: Channel.mean, kind: 'signed', ofBlock: 'Mean', ofCell: 'Value' };
export const EXTREME: Shading = {
  channel: Channel.extreme,
  kind: 'signed',
  ofBlock: 'Signed extreme',
  ofCell: 'Value',
};
export const SHARE: Shading = { channel: Channel.mean, kind: 'share', ofBlock: 'Share', ofCell: 'Share' };

/** A block shows its largest, so that a thin diagonal is as bright from afar as up close. */
const PROBABILITY: Shading = {
  channel: Channel.extreme,
  kind: 'magnitude',
  ofBlock: 'Largest probability',
  ofCell: 'Probability',
  isProbability: true,
};

/** One shading from afar, and one where single cells can be made out. */
export interface Shadings {
  far: Shading;
  near: Shading;
}

/** What Auto shows of attention. */
export const PROBABILITIES: Shadings = { far: PROBABILITY, near: PROBABILITY };

/** On a log scale, twice as hot is the same step anywhere. A change is measured from none, which is dark. */
export function usualScale({ kind, tone, isProbability }: Shading): Scale {
  return kind === 'magnitude' && !tone && !isProbability ? 'log' : 'linear';
}

/** The area in square pixels from which a cell can be made out. */
const VISIBLE_CELL = 6;

/** Picks a view's shading. The near one waits until its patches are there, so the picture turns in one step. */
export function shadingOf({ far, near }: Shadings, view: Viewport, mosaic: Mosaic, previous?: Shading): Shading {
  const isNear = sameLevels(mosaic.levels, CELL_LEVELS) && view.rows.scale * view.cols.scale >= VISIBLE_CELL;
  const onlySharp = mosaic.sharp === mosaic.layers.length;
  const continues = previous === near && mosaic.sharp > 0;
  return isNear && (onlySharp || continues) ? near : far;
}
