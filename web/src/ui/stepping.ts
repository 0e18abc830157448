const pageLength = 20;

/** The way that each arrow key points on the screen. */
export const ARROWS: Readonly<Record<string, { x: number; y: number }>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/** The index that a key moves to in a list, or undefined for a key that does not move. An index of −1 is no item. */
export function stepIndex(key: string, index: number, length: number): number | undefined {
  const targets: Record<string, number> = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    PageDown: index + pageLength,
    PageUp: index - pageLength,
    Home: 0,
    End: length - 1,
  };
  const target = targets[key];
  return target === undefined || length === 0 ? undefined : Math.max(0, Math.min(target, length - 1));
}

/** Moves the focus among the elements marked data-item under the one that handles the key. */
export function stepFocus(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-item]')];
  const focused = items.indexOf(document.activeElement as HTMLElement);
  const next = stepIndex(event.key, focused, items.length);
  if (next !== undefined) {
    event.preventDefault();
    items[next]?.focus();
  }
}
