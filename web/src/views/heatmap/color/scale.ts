// From a figure to a colour. The fragment shader does the same, and a browser test holds the two together.
import type { Brush } from '../../../context/brush';
import { clamp } from '../../../ui/clamp';
import { Channel, figureOf, type Patch } from '../data/patch';
import { mixed, type Palette, type Ramp, type Rgb, rgbOf, sampleRamp } from './colors';

/** In the order of the shader's constants. */
export const SCALES = ['linear', 'log', 'symlog'] as const;
export type Scale = (typeof SCALES)[number];

/** The figures at the two ends of the ramp. */
export interface Range {
  low: number;
  high: number;
}

/** A range that the user has set, of signed figures or of magnitudes. */
export type Limits = Brush;

/** The figures are of a change. Leaning ones are sizes, and take the hue of the direction that their block has. */
export type Tone = 'change' | 'leaning';

/** All that decides a figure's colour. On the signed ramp, a log scale leaves out magnitudes up to the low end. */
export interface Coloring extends Limits {
  ramp: 'magnitude' | 'signed';
  scale: Scale;
  tone?: Tone;
}

/** A symmetric-log scale is about linear up to this many times less than its end. */
const KNEE = 100;
/** How far from the signed ramp's middle a log scale begins, so that whatever it shows stands out. */
const LIFT = 0.5;

/** Figures are measured in the larger end, so that nothing overflows. */
export function unitOf({ low, high }: Range): number {
  return Math.max(Math.abs(low), Math.abs(high));
}

/** A figure's place on an axis along which colours change evenly. */
export function warp(coloring: Coloring, figure: number): number {
  const unit = unitOf(coloring);
  if (coloring.scale === 'log') {
    return Math.log2(Math.abs(figure)) - Math.log2(unit);
  }
  const size = Math.min(Math.abs(figure) / unit, 1);
  const warped = coloring.scale === 'symlog' ? Math.log1p(KNEE * size) / Math.log1p(KNEE) : size;
  return coloring.magnitudes ? warped : Math.sign(figure) * warped;
}

/** Where a figure lies on the ramp, from 0 to 1. */
export function shareOf(coloring: Coloring, figure: number): number {
  const place = warp(coloring, figure);
  const low = warp(coloring, coloring.low);
  const high = warp(coloring, coloring.high);
  const along = clamp((place - low) / (high - low), 0, 1);
  if (coloring.ramp === 'magnitude') {
    return along;
  }
  if (coloring.scale === 'log') {
    return place < low ? 0.5 : 0.5 + 0.5 * Math.sign(figure) * (LIFT + (1 - LIFT) * along);
  }
  return 0.5 + 0.5 * clamp(place / (figure < 0 ? -low : high), -1, 1);
}

export function rampOf({ ramp, tone }: Pick<Coloring, 'ramp' | 'tone'>, palette: Palette): Ramp {
  if (!tone) {
    return palette[ramp];
  }
  return ramp === 'signed' ? palette.change : palette.changeSize;
}

export function zeroOf({ tone }: Pick<Coloring, 'tone'>, palette: Palette): number {
  return (tone && palette.changeSize[0]) ?? palette.zero;
}

function colorOf(coloring: Coloring, palette: Palette, figure: number): Rgb {
  if (figure === 0 && coloring.scale === 'log') {
    return rgbOf(zeroOf(coloring, palette));
  }
  return sampleRamp(rampOf(coloring, palette), shareOf(coloring, figure));
}

/** A leaning block is as colourful as the share of its squares that its mean holds, so noise stays grey. */
export function shadeOf(coloring: Coloring, palette: Palette, patch: Patch, block: number, channel: Channel): Rgb {
  const figure = figureOf(patch, block, channel);
  const plain = colorOf(coloring, palette, figure);
  if (coloring.tone !== 'leaning' || figure === 0) {
    return plain;
  }
  const lean = clamp(figureOf(patch, block, Channel.mean) / figure, -1, 1) || 0;
  const hue = sampleRamp(palette.change, 0.5 + 0.5 * Math.sign(lean) * shareOf(coloring, figure));
  return mixed(plain, hue, lean * lean);
}

/** Fits limits to a scale, and to figures that are signed or not. Only a range around zero takes the signed ramp. */
export function coloringWithin(limits: Limits, scale: Scale, isSigned: boolean): Coloring {
  const high = unitOf(limits);
  if (!isSigned || scale === 'log') {
    const least = Math.max(limits.low, -limits.high, 0);
    return { ramp: 'magnitude', scale, low: least || (scale === 'log' ? high / KNEE : 0), high, magnitudes: true };
  }
  if (limits.magnitudes) {
    return { ramp: 'signed', scale, low: -high, high, magnitudes: false };
  }
  return { ...limits, scale, ramp: limits.low < 0 && limits.high > 0 ? 'signed' : 'magnitude' };
}

/** Rounds so that the legend's numbers are the range exactly, and one more patch seldom changes it. */
export function twoDigits(value: number): number {
  return Number(clamp(value, Number.MIN_VALUE, 1.7e308).toPrecision(2));
}

function innerTicks({ ramp, scale, low, high }: Coloring): number[] {
  if (scale === 'symlog') {
    return ramp === 'signed' ? [low / 10, 0, high / 10] : [low / 10, high / 10];
  }
  if (scale === 'log') {
    return [twoDigits(Math.sqrt(low) * Math.sqrt(high))];
  }
  return [ramp === 'signed' ? 0 : low / 2 + high / 2];
}

/** The numbers of a legend: the ends, and those between that have room. */
export function legendTicks(coloring: Coloring): number[] {
  const { ramp, scale, low, high } = coloring;
  if (ramp === 'signed' && scale === 'log') {
    return [-high, -low, low, high];
  }
  const hasRoom = (tick: number) => Math.abs(shareOf(coloring, tick) - 0.5) < 0.3;
  return [low, ...innerTicks(coloring).filter(hasRoom), high];
}
