// What an eye would find wrong with the page. Each function runs in the browser, and lists its finds.

/** Texts whose contrast with their background is under WCAG's 4.5. Disabled controls and cells of data are exempt. */
export function faintTexts(): string[] {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const luminanceOf = (layers: string[]): number => {
    for (const color of layers) {
      Object.assign(pen ?? {}, { fillStyle: color });
      pen?.fillRect(0, 0, 1, 1);
    }
    const [red = 0, green = 0, blue = 0] = [...(pen?.getImageData(0, 0, 1, 1).data ?? [])]
      .map((level) => level / 255)
      .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const groundOf = (element: Element | null): string[] =>
    element ? [...groundOf(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const hasText = (element: Element) =>
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim());

  return [...document.querySelectorAll('body *:not(:disabled, :disabled *, .change-cell, .change-cell *, noscript)')]
    .filter((element) => hasText(element) && element.checkVisibility())
    .flatMap((element) => {
      const { color, fill } = getComputedStyle(element);
      const ground = groundOf(element);
      const [back, front] = [
        luminanceOf(ground),
        luminanceOf([...ground, element instanceof SVGElement ? fill : color]),
      ];
      const contrast = (Math.max(back, front) + 0.05) / (Math.min(back, front) + 0.05);
      return contrast < 4.5 ? `“${element.textContent}” has a contrast of ${contrast.toFixed(2)}` : [];
    });
}

/** Controls that are cut off with no way to scroll to them, or that another control lies on. */
export function blockedControls(): string[] {
  const CONTROLS = 'button, input, select, textarea, [role=tab]';
  const isCut = (box: DOMRect, around: Element | null): boolean => {
    const overflow = around ? getComputedStyle(around).overflow : 'auto';
    if (!around || (/auto|scroll/.test(overflow) && !around.matches('[role=tablist]'))) {
      return false;
    }
    const { left, top, right, bottom } = around.getBoundingClientRect();
    const overhang = Math.max(left - box.left, top - box.top, box.right - right, box.bottom - bottom);
    return (overflow !== 'visible' && overhang > 1) || isCut(box, around.parentElement);
  };
  // The breadcrumb drops its outer links on purpose, and the gizmo's ends pass behind one another.
  return [...document.querySelectorAll(`:is(${CONTROLS}):not([inert] *, .breadcrumb *, .space-gizmo *)`)]
    .filter((control) => control.checkVisibility())
    .flatMap((control) => {
      const box = control.getBoundingClientRect();
      const name = control.ariaLabel ?? control.textContent;
      const above = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)?.closest(CONTROLS);
      const isCovered = above && above !== control && above.parentElement?.closest('div') === control.closest('div');
      return isCut(box, control.parentElement) || isCovered ? `“${name}” is cut off or covered` : [];
    });
}

/** The view's large canvases that do not have one pixel for each of the screen's. */
export function blurredCanvases(): string[] {
  return [...document.querySelectorAll<HTMLCanvasElement>('.stage canvas')].flatMap((canvas) => {
    const { width } = canvas.getBoundingClientRect();
    const isSharp = Math.abs(canvas.width - width * devicePixelRatio) <= 1;
    return width > 300 && !isSharp ? `${canvas.width} pixels span ${width} at a density of ${devicePixelRatio}` : [];
  });
}

/** A sample of the pixels of each canvas in the view, to tell whether it has been drawn anew. */
export function canvasSamples(): string[] {
  return [...document.querySelectorAll<HTMLCanvasElement>('.stage canvas')].map((canvas) => {
    const pen = new OffscreenCanvas(64, 64).getContext('2d', { willReadFrequently: true });
    pen?.drawImage(canvas, 0, 0, 64, 64);
    return String(pen?.getImageData(0, 0, 64, 64).data.reduce((sum, level) => sum + level, 0));
  });
}
