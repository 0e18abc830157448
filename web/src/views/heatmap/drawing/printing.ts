import { inkOn } from '../color/colors';
import { blockNumber, CELL_LEVELS, sameLevels, veilOf } from '../data/patch';
import { type Box, cellBox, contains, intersect, middle, tilesOver } from '../geometry/box';
import { pointAt, type Viewport, visibleBox } from '../geometry/camera';
import { fitText } from './numbers';
import type { Pen } from './pen';
import { colorAt, type Scene } from './scene';

/** Texts are fetched in squares of this side, so that a small drag needs no new ones. */
const PAGE_SIDE = 32;
const LEAST_WIDTH = 45;
const LEAST_HEIGHT = 16;
/** The share of a cell's width that its text may take. */
const TEXT_SHARE = 0.82;

/** A box of cells and their values as text, row after row. */
export interface Page {
  cells: Box;
  texts: string[];
}

/** The boxes whose texts a view prints: none while its cells are too small. */
export function pagesOf(view: Viewport): Box[] {
  if (view.finestLevel || view.cols.scale < LEAST_WIDTH || view.rows.scale < LEAST_HEIGHT) {
    return [];
  }
  return tilesOver(visibleBox(view), PAGE_SIDE, PAGE_SIDE).map(({ x, y }) => ({
    top: y * PAGE_SIDE,
    left: x * PAGE_SIDE,
    bottom: Math.min((y + 1) * PAGE_SIDE, view.rows.cells),
    right: Math.min((x + 1) * PAGE_SIDE, view.cols.cells),
  }));
}

/** Prints a page's values on their cells, in whichever ink stands out from each. */
export function drawPage(pen: Pen, scene: Scene, { cells: page, texts }: Page): void {
  const { context, look } = pen;
  const { view } = scene;
  context.font = `${view.cols.scale < 56 ? 10 : 11}px ${look.mono}`;
  context.textAlign = 'center';
  context.textBaseline = 'middle';
  const characterWidth = context.measureText('0').width;
  const characters = Math.floor((view.cols.scale * TEXT_SHARE) / characterWidth);
  const plot = { top: 0, left: 0, bottom: view.rows.pixels, right: view.cols.pixels };

  for (const layer of scene.layers.filter(({ patch }) => sameLevels(patch, CELL_LEVELS))) {
    const cells = intersect(layer.cells, page);
    for (let row = Math.floor(cells.top); row < cells.bottom; row++) {
      for (let col = Math.floor(cells.left); col < cells.right; col++) {
        if (veilOf(layer.patch, blockNumber(layer.patch, { row, col }), 1) === 1) {
          continue;
        }
        const exact = texts[(row - page.top) * (page.right - page.left) + (col - page.left)] ?? '';
        const text = fitText(exact, characters) ?? '…';
        const { x, y } = pointAt(view, middle(cellBox({ row, col })));
        const reach = (text.length * characterWidth) / 2;
        // A number that the plot's edge cut off would read as another.
        if (
          contains(plot, { top: y - LEAST_HEIGHT / 2, left: x - reach, bottom: y + LEAST_HEIGHT / 2, right: x + reach })
        ) {
          context.fillStyle = inkOn(colorAt(scene, look, { row, col }));
          context.fillText(text, x, y + 0.5);
        }
      }
    }
  }
}
