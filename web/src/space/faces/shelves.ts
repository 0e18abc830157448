export interface Slot {
  x: number;
  y: number;
}

/** Packs rectangles into a square, on shelves whose heights are powers of two. */
export class Shelves {
  /** The next free slot of each shelf, by its height. */
  private readonly open = new Map<number, Slot[]>();
  private used = 0;

  constructor(readonly side: number) {}

  /** It gives nothing when there is no room. */
  take(width: number, height: number): Slot | undefined {
    const shelfHeight = 2 ** Math.ceil(Math.log2(height));
    const shelves = this.open.get(shelfHeight) ?? [];
    let shelf = shelves.find(({ x }) => x + width <= this.side);
    if (!shelf) {
      if (this.used + shelfHeight > this.side) {
        return undefined;
      }
      shelf = { x: 0, y: this.used };
      this.used += shelfHeight;
      this.open.set(shelfHeight, [...shelves, shelf]);
    }
    const slot = { ...shelf };
    shelf.x += width;
    return slot;
  }
}
