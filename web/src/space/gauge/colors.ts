// The colours of solids that a figure shades. They are the 2D view's.
import type { Gauge, Solid } from '../../api/types';
import { theme } from '../../ui/theme';
import { DARK, LIGHT, type Ramp, sampleRamp } from '../../views/heatmap/color/colors';

// A heatmap's zero is the background, in which a solid would vanish. These stand out from it a little.
const NEUTRAL = { dark: 0x3a3d45, light: 0xdfe1e6 };
const UNKNOWN = { dark: '#26282d', light: '#f4f5f7' };

const shade = () => (theme.value === 'light' ? 'light' : 'dark');

export function rampOf({ signed, change }: Pick<Gauge, 'signed' | 'change'>): Ramp {
  const palette = shade() === 'light' ? LIGHT : DARK;
  const diverging = change ? palette.change : palette.signed;
  return signed ? diverging.with(diverging.length >> 1, NEUTRAL[shade()]) : palette.magnitude;
}

/** The colour at a place from 0 to 1. */
export function colorAt(gauge: Gauge, place: number): string {
  const hex = (channel: number) => Math.round(channel).toString(16).padStart(2, '0');
  return `#${sampleRamp(rampOf(gauge), place).map(hex).join('')}`;
}

export function unknownColor(): string {
  return UNKNOWN[shade()];
}

export function colorOn(gauge: Gauge | undefined, { figure }: Solid): string {
  const place = figure?.value;
  return gauge && typeof place === 'number' ? colorAt(gauge, place) : unknownColor();
}
