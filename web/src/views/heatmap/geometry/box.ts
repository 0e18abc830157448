/** A rectangle of cells or of pixels. Bottom and right lie just outside it. */
export interface Box {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** A position in a matrix. Cell (r, c) reaches from (r, c) to (r + 1, c + 1). */
export interface Place {
  row: number;
  col: number;
}

/** A position in CSS pixels from the plot's top left corner. */
export interface Point {
  x: number;
  y: number;
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function intersect(a: Box, b: Box): Box {
  return {
    top: Math.max(a.top, b.top),
    left: Math.max(a.left, b.left),
    bottom: Math.min(a.bottom, b.bottom),
    right: Math.min(a.right, b.right),
  };
}

export function area(box: Box): number {
  return Math.max(box.bottom - box.top, 0) * Math.max(box.right - box.left, 0);
}

export function contains(outer: Box, inner: Box): boolean {
  return (
    outer.top <= inner.top && outer.left <= inner.left && outer.bottom >= inner.bottom && outer.right >= inner.right
  );
}

export function middle(box: Box): Place {
  return { row: (box.top + box.bottom) / 2, col: (box.left + box.right) / 2 };
}

export function cellBox({ row, col }: Place): Box {
  return { top: row, left: col, bottom: row + 1, right: col + 1 };
}

/** Lists the tiles of height × width cells that a box touches, by tile number, those nearest its middle first. */
export function tilesOver(box: Box, height: number, width: number): Point[] {
  const tiles: Point[] = [];
  for (let y = Math.floor(box.top / height); y * height < box.bottom; y++) {
    for (let x = Math.floor(box.left / width); x * width < box.right; x++) {
      tiles.push({ x, y });
    }
  }
  const { row, col } = middle(box);
  const centre = { x: col / width - 0.5, y: row / height - 0.5 };
  return tiles.sort((a, b) => distance(a, centre) - distance(b, centre));
}
