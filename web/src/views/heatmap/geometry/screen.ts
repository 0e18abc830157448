// What a canvas must know of the theme, which CSS would otherwise take care of.
import { computed } from '@preact/signals';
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
