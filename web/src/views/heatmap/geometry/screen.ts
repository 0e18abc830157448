// What a canvas must know of the screen and the theme, which CSS would otherwise take care of.
import { computed, signal } from '@preact/signals';
import { theme } from '../../../ui/theme';
import { DARK, LIGHT } from '../color/colors';
import type { Look } from '../drawing/pen';

export const look = computed<Look>(() => {
  const palette = theme.value === 'light' ? LIGHT : DARK;
  const style = getComputedStyle(document.documentElement);
  return {
    palette,
    text: style.getPropertyValue('--text'),
    faint: style.getPropertyValue('--text-muted'),
    accent: style.getPropertyValue('--accent'),
    negative: style.getPropertyValue('--data-negative'),
    positive: style.getPropertyValue('--data-positive'),
    down: style.getPropertyValue('--change-down'),
    up: style.getPropertyValue('--change-up'),
    sans: style.getPropertyValue('--font'),
    mono: style.getPropertyValue('--font-mono'),
  };
});

/** It changes when the page is zoomed, or the window moves to another screen. */
export const pixelRatio = signal(1);

function followPixelRatio(): void {
  pixelRatio.value = devicePixelRatio;
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followPixelRatio, { once: true });
}

followPixelRatio();
