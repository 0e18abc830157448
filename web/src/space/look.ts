// The stage's colours. They are sRGB throughout, as the page's are.
import { computed } from '@preact/signals';
import { theme } from '../ui/theme';
import { cssOf, DARK, LIGHT } from '../views/heatmap/color/colors';

/** Red, green and blue, from 0 to 1. */
export type Rgb = readonly [number, number, number];

/** For the dark theme and the light. They are muted, so that data stands out beside them. */
const TINTS: Record<string, [string, string]> = {
  embedding: ['#628a7d', '#a9cfc1'],
  attention: ['#62799f', '#adc1e3'],
  mlp: ['#9a8262', '#e2cba6'],
  moe: ['#9c7269', '#e3b9ae'],
  norm: ['#8a8f99', '#c9ccd4'],
  convolution: ['#5f8794', '#a8ccd8'],
  head: ['#828d62', '#c6d1a3'],
};
const NO_TINT: [string, string] = ['#676c77', '#cfd2d9'];

/** The CSS colour of a kind of block. Reading it subscribes to the theme. */
export function blockTint(block: string): string {
  return ((Object.hasOwn(TINTS, block) && TINTS[block]) || NO_TINT)[theme.value === 'dark' ? 0 : 1];
}

export const look = computed(() => {
  const isDark = theme.value === 'dark';
  const style = getComputedStyle(document.documentElement);
  const variable = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    isDark,
    ground: variable('view'),
    text: variable('text'),
    muted: variable('text-muted'),
    faint: variable('text-faint'),
    accent: variable('accent'),
    onAccent: variable('on-accent'),
    nonFinite: cssOf((isDark ? DARK : LIGHT).nonFinite),
    error: variable('error'),
    font: variable('font'),
  };
});

export type Look = typeof look.value;

const parsed = new Map<string, Rgb>();
const MOST_PARSED = 8192;
let swatch: CanvasRenderingContext2D | null = null;

/** Reads any CSS colour, by having the browser paint it. */
export function rgbOf(color: string): Rgb {
  let rgb = parsed.get(color);
  if (!rgb) {
    swatch ??= document.createElement('canvas').getContext('2d', { willReadFrequently: true });
    if (swatch) {
      swatch.fillStyle = color;
      swatch.clearRect(0, 0, 1, 1);
      swatch.fillRect(0, 0, 1, 1);
    }
    const [red = 0, green = 0, blue = 0] = swatch?.getImageData(0, 0, 1, 1).data ?? [];
    rgb = [red / 255, green / 255, blue / 255];
    if (parsed.size === MOST_PARSED) {
      parsed.clear();
    }
    parsed.set(color, rgb);
  }
  return rgb;
}

export function isLight([red, green, blue]: Rgb): boolean {
  return 0.299 * red + 0.587 * green + 0.114 * blue > 0.58;
}
