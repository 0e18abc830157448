import type { Size } from '../../ui/size';
import { theme } from '../../ui/theme';
import { DARK, LIGHT, type Palette } from '../heatmap/color/colors';
import { fitCanvas } from '../heatmap/drawing/pen';

/** Clears a canvas at a size, and gives a context that draws in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement | null, size: Size): CanvasRenderingContext2D | undefined {
  const context = canvas?.getContext('2d');
  if (!canvas || !context || size.width <= 0 || size.height <= 0) {
    return undefined;
  }
  fitCanvas(canvas, size.width, size.height, devicePixelRatio);
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11px ${themed('--font')}`;
  return context;
}

/** The value of one of the theme's variables. */
export function themed(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable);
}

/** Lengths as a style. */
export function pixels(lengths: Record<string, number | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(lengths).map(([name, length]) => [name, length === undefined ? '' : `${length}px`]),
  );
}

export function currentPalette(): Palette {
  return theme.value === 'dark' ? DARK : LIGHT;
}
