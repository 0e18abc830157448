// Texts on faces: each cell's value once it has the room, and the names of parts and heads.
import type { Solid } from '../../api/types';
import { inkOn } from '../../views/heatmap/color/colors';
import { blockNumber, CELL_LEVELS, type Patch, sameLevels } from '../../views/heatmap/data/patch';
import { fitText } from '../../views/heatmap/drawing/numbers';
import { CHIP_HEIGHT, chipWidth, drawChip, type Pen } from '../../views/heatmap/drawing/pen';
import { type Page, pagesOf } from '../../views/heatmap/drawing/printing';
import { area, type Box, intersect, type Place } from '../../views/heatmap/geometry/box';
import { visibleSpan } from '../../views/heatmap/geometry/camera';
import { partsOf, type Segment, unitsOf } from '../../views/heatmap/geometry/ticks';
import { isShown } from '../../views/heatmap/overlays/settings';
import { difference, entryInto, lengthOf } from '../geometry';
import type { Frame } from '../scene';
import { colorOfBlock, type Paint } from './paint';
import { pixelOf, pointOf, type Screen, stepsAt } from './placement';
import type { Shown } from './shown';

const LINE_HEIGHT = 14;
const TEXT_SHARE = 0.82;
/** Fewer would say too little of a value. */
const LEAST_CHARACTERS = 5;
const MOST_PAGES = 6;
/** A neighbour whose side lies in the face's own plane hides nothing. */
const CLEARLY_NEARER = 0.9999;
/** In pixels: the side of a face that has names on it, and the length of a part or head that has one. */
const NAMED_FACE = 200;
const NAMED_SEGMENT = 24;
/** How far from the edge a name may stand, in pixels. It takes the first place that is free. */
const INSETS = [32, 64, 96];

/** The boxes of cells whose texts a face prints. Either of its axes may be the one that runs across the screen. */
export function pagesFor({ view, visible, emphasis }: Shown): Box[] {
  const widest = { ...view.cols, scale: Math.max(view.rows.scale, view.cols.scale) };
  const pixels = (view.cols.pixels * widest.scale) / view.cols.scale;
  const isLegible = emphasis !== 'dimmed' && Math.min(view.rows.scale, view.cols.scale) >= LINE_HEIGHT;
  const pages = isLegible ? pagesOf({ rows: view.rows, cols: { ...widest, pixels } }) : [];
  return pages.filter((page) => area(intersect(page, visible)) > 0).slice(0, MOST_PAGES);
}

/** Writes on one face, where nothing stands in front of it and the picture's edge cuts nothing off. */
export class Printer {
  private readonly obstacles: Solid[];

  constructor(
    private readonly pen: Pen,
    private readonly shown: Shown,
    private readonly frame: Frame,
    private readonly screen: Screen,
  ) {
    const own = frame.rectOf(shown.solid);
    this.obstacles = frame.closed.filter((solid) => {
      const rect = solid !== shown.solid && solid.form !== 'frame' && frame.rectOf(solid);
      return rect && own && area(intersect(rect, own)) > 0;
    });
  }

  static hasNames({ view, emphasis, sheet }: Shown): boolean {
    const isRoomy = Math.min(view.rows.pixels, view.cols.pixels) >= NAMED_FACE;
    return isRoomy && emphasis !== 'dimmed' && sheet.overview !== undefined;
  }

  printPages(pages: readonly Page[], paints: ReadonlyMap<Patch, Paint>): void {
    const { context, look } = this.pen;
    context.font = `11px ${look.mono}`;
    context.textAlign = 'center';
    context.textBaseline = 'middle';
    for (const page of pages) {
      this.printPage(page, paints);
    }
  }

  private printPage({ cells: page, texts }: Page, paints: ReadonlyMap<Patch, Paint>): void {
    const { context } = this.pen;
    const characterWidth = context.measureText('0').width;
    for (const { patch, cells: piece } of this.shown.pieces) {
      const paint = sameLevels(patch, CELL_LEVELS) && paints.get(patch);
      const cells = intersect(piece, page);
      for (let row = cells.top; paint && row < cells.bottom; row++) {
        for (let col = cells.left; col < cells.right; col++) {
          const exact = texts[(row - page.top) * (page.right - page.left) + (col - page.left)] ?? '';
          context.fillStyle = inkOn(colorOfBlock(patch, blockNumber(patch, { row, col }), paint));
          this.printCell({ row: row + 0.5, col: col + 0.5 }, exact, characterWidth);
        }
      }
    }
  }

  /** Names stand along the first rows or columns in view. */
  printNames(): void {
    const { view, sheet } = this.shown;
    for (const axis of ['rows', 'cols'] as const) {
      const bands = sheet.sides?.[axis].bands ?? [];
      const parts = isShown('parts') ? partsOf(bands) : [];
      const units = isShown('heads') ? unitsOf(bands, view[axis], NAMED_SEGMENT) : [];
      for (const segment of [...parts, ...units]) {
        this.printName(axis, segment);
      }
    }
  }

  private printName(axis: 'rows' | 'cols', { start, end, labels: [text = ''] }: Segment): void {
    const { view, visible, plane } = this.shown;
    const [first, last] = axis === 'rows' ? [visible.top, visible.bottom] : [visible.left, visible.right];
    const [from, to] = [Math.max(start, first), Math.min(end, last)];
    if ((to - from) * view[axis].scale < NAMED_SEGMENT) {
      return;
    }
    const [other, across] = axis === 'rows' ? (['cols', 'col'] as const) : (['rows', 'row'] as const);
    const placeAt = (position: number) => ({ row: (from + to) / 2, col: (from + to) / 2, [across]: position });
    const [entry] = plane.cut(visibleSpan(view[other]).map(placeAt));
    const places = entry ? INSETS.map((inset) => placeAt(entry[across] + inset / view[other].scale)) : [];
    for (const place of places) {
      const rect = this.claim(place, chipWidth(this.pen, text), CHIP_HEIGHT);
      if (rect) {
        drawChip(this.pen, text, { x: rect.left, y: rect.top });
        return;
      }
    }
  }

  private printCell(place: Place, exact: string, characterWidth: number): void {
    const { down, across } = stepsAt(this.shown.plane, place, this.screen);
    // The widest upright line of text that fits between each pair of the cell's parallel edges.
    const size = Math.abs(down.x * across.y - down.y * across.x);
    const widths = [down, across].map((edge) => (size - LINE_HEIGHT * Math.abs(edge.x)) / Math.abs(edge.y));
    const characters = Math.floor((Math.min(...widths) * TEXT_SHARE) / characterWidth);
    const text = characters >= LEAST_CHARACTERS ? fitText(exact, characters) : undefined;
    const rect = text && this.claim(place, text.length * characterWidth, LINE_HEIGHT);
    if (rect) {
      this.pen.context.fillText(text, (rect.left + rect.right) / 2, (rect.top + rect.bottom) / 2 + 0.5);
    }
  }

  /** Reserves the pixels of a text that is centred on a place, if it can be seen whole. */
  private claim(place: Place, width: number, height: number): Box | undefined {
    const { screen, shown } = this;
    const clip = shown.plane.at(place);
    const { x, y } = pixelOf(clip, screen);
    const rect = { top: y - height / 2, left: x - width / 2, bottom: y + height / 2, right: x + width / 2 };
    if (clip[3] <= 0 || rect.top < 0 || rect.left < 0 || rect.bottom > screen.height || rect.right > screen.width) {
      return undefined;
    }
    const { origin, direction } = this.frame.rayAt(x, y);
    const distance = lengthOf(difference(pointOf(shown.face, place), origin));
    const isInFront = (solid: Solid) => (entryInto(solid, origin, direction) ?? distance) < distance * CLEARLY_NEARER;
    return !this.obstacles.some(isInFront) && this.frame.claim(rect) ? rect : undefined;
  }
}
