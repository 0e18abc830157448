const gap = 4;

/** Puts a floating element under its anchor, or over it where there is no room, and keeps it in the window. */
export function placeBeside(floating: HTMLElement, anchor: Element): void {
  floating.style.left = '0';
  const box = anchor.getBoundingClientRect();
  const { width, height } = floating.getBoundingClientRect();
  const fitsBelow = box.bottom + gap + height <= innerHeight;
  floating.style.left = `${Math.max(gap, Math.min(box.left, innerWidth - width - gap))}px`;
  floating.style.top = `${Math.max(gap, fitsBelow ? box.bottom + gap : box.top - gap - height)}px`;
}
