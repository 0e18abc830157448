import type { Rect } from '../scene';

/** Where controls float over the picture in an element. */
export function coveredRects(element: HTMLElement): Rect[] {
  const { left, top } = element.getBoundingClientRect();
  const controls = element.parentElement?.querySelectorAll('[data-covers]') ?? [];
  return [...controls].map((control) => {
    const rect = control.getBoundingClientRect();
    return { left: rect.left - left, top: rect.top - top, right: rect.right - left, bottom: rect.bottom - top };
  });
}
