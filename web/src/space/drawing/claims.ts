import type { Seen } from '../detail/cut';
import { covers, encloses, overlap, type Pixel } from '../geometry';
import type { Rect } from '../scene';

/** The parts of a picture that texts have taken, so that none overlap. */
export class Claims {
  readonly taken: { rect: Rect; owner?: Seen }[] = [];

  constructor(
    private readonly view: Rect,
    /** What lies under the controls that float over the picture. */
    private readonly covered: readonly Rect[],
  ) {}

  isFree(rect: Rect): boolean {
    const isCovered = this.covered.some((other) => overlap(other, rect));
    return encloses(this.view, rect) && !isCovered && !this.taken.some((other) => overlap(other.rect, rect));
  }

  claim(rect: Rect, owner?: Seen): boolean {
    const isFree = this.isFree(rect);
    if (isFree) {
      this.taken.push({ rect, owner });
    }
    return isFree;
  }

  ownerAt(pixel: Pixel): Seen | undefined {
    return this.taken.find(({ rect }) => covers(rect, pixel))?.owner;
  }
}
