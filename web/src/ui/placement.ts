const gap = 4;

interface Corner {
  left: number;
  top: number;
}

/** Moves a floating element to the corner that suits its size, or as near to it as the window allows. */
function place(floating: HTMLElement, cornerFor: (size: DOMRect) => Corner): void {
  floating.style.left = '0';
  const size = floating.getBoundingClientRect();
  const { left, top } = cornerFor(size);
  floating.style.left = `${Math.max(gap, Math.min(left, innerWidth - size.width - gap))}px`;
  floating.style.top = `${Math.max(gap, Math.min(top, innerHeight - size.height - gap))}px`;
}

/** Under the anchor, or over it where there is no room. */
export function placeUnder(floating: HTMLElement, anchor: Element): void {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  place(floating, ({ height }) => ({
    left,
    top: bottom + gap + height <= innerHeight ? bottom + gap : top - gap - height,
  }));
}

/** To the right of the anchor, or to its left where there is no room. */
export function placeBeside(floating: HTMLElement, anchor: Element): void {
  const { left, right, top } = anchor.getBoundingClientRect();
  place(floating, ({ width }) => ({ top, left: right + gap + width <= innerWidth ? right + gap : left - gap - width }));
}
