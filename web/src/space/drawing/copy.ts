// Paints a legend of the page onto a canvas, so that a saved picture has it whichever view made it.
// It knows what legends are made of: fills, ramps from left to right, rings and words.

/** In pixels. Ticks reach a little beyond their ramp. */
const MARGIN = 20;
const COLOR_STOP = /((?:rgba?|color|oklab|oklch)\([^)]*\))(?: ([\d.]+)%)?/g;

/** The part of the page that holds the elements of one row. */
export function stripOf(elements: readonly Element[]): DOMRect {
  const row = elements[0]?.parentElement?.getBoundingClientRect();
  if (!row) {
    return new DOMRect();
  }
  const right = Math.max(...elements.map((element) => element.getBoundingClientRect().right));
  return new DOMRect(row.left, row.top, right + MARGIN - row.left, row.height);
}

function fillOf(pen: CanvasRenderingContext2D, style: CSSStyleDeclaration, rect: DOMRect): string | CanvasGradient {
  const stops = [...style.backgroundImage.matchAll(COLOR_STOP)];
  if (stops.length < 2) {
    return style.backgroundColor;
  }
  const ramp = pen.createLinearGradient(rect.left, 0, rect.right, 0);
  for (const [place, [, color = '', percent]] of stops.entries()) {
    ramp.addColorStop(percent ? Math.min(Number(percent) / 100, 1) : place / (stops.length - 1), color);
  }
  return ramp;
}

function copyBox(pen: CanvasRenderingContext2D, style: CSSStyleDeclaration, rect: DOMRect): void {
  const radius = Number.parseFloat(style.borderTopLeftRadius) || 0;
  const border = Number.parseFloat(style.borderTopWidth) || 0;
  const inner = [rect.left + border / 2, rect.top + border / 2, rect.width - border, rect.height - border] as const;
  pen.beginPath();
  if (style.rotate === '45deg') {
    pen.moveTo(rect.left, rect.top + rect.height / 2);
    pen.lineTo(rect.left + rect.width / 2, rect.top);
    pen.lineTo(rect.right, rect.top + rect.height / 2);
    pen.lineTo(rect.left + rect.width / 2, rect.bottom);
    pen.closePath();
  } else {
    pen.roundRect(...inner, radius);
  }
  pen.fillStyle = fillOf(pen, style, rect);
  pen.fill();
  if (border > 0) {
    pen.strokeStyle = style.borderTopColor;
    pen.lineWidth = border;
    pen.stroke();
  }
}

/** Word by word, so that lines break where the page breaks them. */
function copyText(pen: CanvasRenderingContext2D, style: CSSStyleDeclaration, text: Text): void {
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.fillStyle = style.color;
  const range = new Range();
  for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const { left, top, width } = range.getBoundingClientRect();
    pen.fillText(word, left, top + pen.measureText(word).fontBoundingBoxAscent, width);
  }
}

/** The pen's coordinates are those of the page. */
export function copyElement(pen: CanvasRenderingContext2D, element: Element): void {
  const style = getComputedStyle(element);
  const rect = element.getBoundingClientRect();
  pen.save();
  copyBox(pen, style, rect);
  if (style.overflowX !== 'visible') {
    pen.clip();
  }
  for (const child of element.childNodes) {
    if (child instanceof Text) {
      copyText(pen, style, child);
    } else if (child instanceof Element) {
      copyElement(pen, child);
    }
  }
  pen.restore();
}
