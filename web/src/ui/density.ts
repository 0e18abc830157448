import { signal } from '@preact/signals';

/** Device pixels to a CSS pixel. It changes when the page is zoomed, or the window moves to another screen. */
export const pixelRatio = signal(1);

function followPixelRatio(): void {
  pixelRatio.value = devicePixelRatio;
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', followPixelRatio, { once: true });
}

followPixelRatio();
