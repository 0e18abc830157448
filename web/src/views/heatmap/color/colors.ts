import { clamp } from '../../../ui/clamp';

/** Nine colours as 0xRRGGBB, evenly spaced from one end of a range to the other. */
export type Ramp = readonly number[];
export type Rgb = [red: number, green: number, blue: number];

/** The colours of data. Those of the chrome come from the theme. */
export interface Palette {
  magnitude: Ramp;
  signed: Ramp;
  /** A change between two models: red down, dark unchanged, cyan up. */
  change: Ramp;
  /** The size of a change that has no direction. */
  changeSize: Ramp;
  /** Zero has no place on a log scale, so it keeps the colour that it has in the signed ramp. */
  zero: number;
  nonFinite: number;
  outlier: number;
  /** The hatching over what a mask hides. */
  masked: readonly [ground: number, stripe: number];
}

/** The hatching's lengths along a row of CSS pixels. */
export const HATCH = { period: 6, stripe: 1.5 };

const COMMON = {
  // Viridis, by Stéfan van der Walt and Nathaniel Smith (CC0).
  magnitude: [0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725],
  // Unchanged is dark in both themes.
  change: [0xff7566, 0xe0443c, 0xa52f2b, 0x612726, 0x1e1f21, 0x1c4a53, 0x157a8b, 0x17abc2, 0x4fdcf0],
  changeSize: [0x1e1f21, 0x303235, 0x434549, 0x57595e, 0x6c6f74, 0x82858b, 0x999ca2, 0xb0b4ba, 0xc8ccd2],
  nonFinite: 0xff2bd6,
  outlier: 0xffffff,
};

// Zero is near the background, and OKLab lightness moves away from it in equal steps, so neither sign is louder.
export const DARK: Palette = {
  ...COMMON,
  signed: [0x8acdfc, 0x499af0, 0x306abe, 0x29436e, 0x1e1f21, 0x5c3b1c, 0x9a5a12, 0xd18201, 0xf6b933],
  zero: 0x1e1f21,
  masked: [0x303237, 0x53565e],
};

export const LIGHT: Palette = {
  ...COMMON,
  signed: [0x1b5dc9, 0x3586e6, 0x68aef5, 0xabd3f6, 0xf2f3f6, 0xecc980, 0xe0991a, 0xc16f03, 0x9c4a00],
  zero: 0xf2f3f6,
  masked: [0xd9dbe0, 0xb0b4bd],
};

export function rgbOf(color: number): Rgb {
  return [color >> 16, (color >> 8) & 0xff, color & 0xff];
}

export function cssOf(color: number): string {
  return `#${color.toString(16).padStart(6, '0')}`;
}

/** The colour at a share of a ramp's length, as the shader computes it. */
export function sampleRamp(ramp: Ramp, share: number): Rgb {
  const position = clamp(share, 0, 1) * (ramp.length - 1);
  const stop = Math.min(Math.floor(position), ramp.length - 2);
  return mixed(rgbOf(ramp[stop] ?? 0), rgbOf(ramp[stop + 1] ?? 0), position - stop);
}

/** The colour at a share of the way from one to another. */
export function mixed(from: Readonly<Rgb>, to: Readonly<Rgb>, share: number): Rgb {
  const mix = (channel: 0 | 1 | 2) => from[channel] + (to[channel] - from[channel]) * share;
  return [mix(0), mix(1), mix(2)];
}

/** Relative luminance, as WCAG defines it. */
export function luminance([red, green, blue]: Rgb): number {
  const linear = (byte: number) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

/** Black or white, whichever has more contrast with a colour. At this luminance both have 4.58 to 1. */
export function inkOn(color: Rgb): string {
  return luminance(color) > 0.179 ? '#000' : '#fff';
}
