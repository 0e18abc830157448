import { blockOf, CELL_LEVELS, Channel, figureOf, keyAt, type Patch, type PatchKey, sameLevels } from '../data/patch';
import { area, type Box, contains, distance, intersect, middle, type Place, type Point } from '../geometry/box';
import { pointAt, scaleOf, type Viewport } from '../geometry/camera';
import type { Layer } from '../geometry/levels';

/** A block that holds something which its colour would hide. */
export interface Mark {
  /** An extreme is any block's largest magnitude, as a chart shows it. */
  kind: 'outlier' | 'nonFinite' | 'extreme';
  patch: Patch;
  cells: Box;
  /** Which of two marks too close together is shown: the extreme's magnitude, or the count of NaN and Inf. */
  weight: number;
  /** Of its symbol, in pixels. */
  radius: number;
}

function weightOf(patch: Patch, block: number, kind: Mark['kind']): number {
  if (kind === 'nonFinite') {
    return figureOf(patch, block, Channel.nonFinite);
  }
  const magnitude = Math.abs(figureOf(patch, block, Channel.extreme));
  return Number.isFinite(magnitude) ? magnitude : 0;
}

/** Squares of this many blocks a side give at most one mark of a kind, unless the patch has only a few. */
const THINNING_SIDE = 8;
const FEW_MARKS = 1024;

/** A square of this many blocks a side, with no finite value, is plain to see by its colour. */
const FLOOD_SIDE = 8;

function isFlooded(patch: Patch, top: number, left: number): boolean {
  if (top < 0 || left < 0 || top + FLOOD_SIDE > patch.rows || left + FLOOD_SIDE > patch.cols) {
    return false;
  }
  for (let y = top; y < top + FLOOD_SIDE; y++) {
    for (let x = left; x < left + FLOOD_SIDE; x++) {
      const { cells, nonFinite } = blockOf(patch, y * patch.cols + x);
      if (nonFinite < area(cells)) {
        return false;
      }
    }
  }
  return true;
}

/** Whether a block is a corner of a flooded square. */
function isInFlood(patch: Patch, block: number): boolean {
  const y = Math.floor(block / patch.cols);
  const x = block % patch.cols;
  const shifts = [0, FLOOD_SIDE - 1];
  return shifts.some((up) => shifts.some((back) => isFlooded(patch, y - up, x - back)));
}

const DIAMOND_RADIUS = 5.5;

/** Most real tensors have a hundred values just beyond the threshold, and one far beyond it must not drown in them. */
function ringRadius(timesThreshold: number): number {
  return Math.min(3 + 2.5 * Math.log2(timesThreshold), 8);
}

export function findMarks(patch: Patch, kind: Mark['kind'], threshold: number): Mark[] {
  let blocks: number[] = [];
  for (let block = 0; block < patch.rows * patch.cols; block++) {
    if (weightOf(patch, block, kind) > threshold) {
      blocks.push(block);
    }
  }
  if (blocks.length > FEW_MARKS) {
    const squareOf = (block: number) =>
      Math.floor(block / patch.cols / THINNING_SIDE) * patch.cols + Math.floor((block % patch.cols) / THINNING_SIDE);
    blocks = [...new Map(blocks.map((block) => [squareOf(block), block])).values()];
  }
  if (kind === 'nonFinite') {
    blocks = blocks.filter((block) => !isInFlood(patch, block));
  }
  return blocks.map((block) => {
    const weight = weightOf(patch, block, kind);
    const radius = kind === 'outlier' ? ringRadius(weight / threshold) : DIAMOND_RADIUS;
    return { kind, patch, cells: blockOf(patch, block).cells, weight, radius };
  });
}

/** Finds the marks of one kind: the blocks whose weight is above a threshold. Each patch is searched once. */
export class Marker {
  private readonly found = new WeakMap<Patch, Mark[]>();

  constructor(
    private readonly kind: Mark['kind'],
    private readonly threshold: number,
  ) {}

  marksIn(layers: readonly Layer[], view: Viewport): Mark[] {
    const marks = layers.flatMap(({ patch, cells }, k) => {
      const above = layers.slice(k + 1).filter((layer) => area(intersect(layer.cells, cells)) > 0);
      return this.marksOf(patch).filter((mark) => {
        const shown = intersect(mark.cells, cells);
        return area(shown) > 0 && !above.some((layer) => contains(layer.cells, shown));
      });
    });
    return thin(marks, view);
  }

  private marksOf(patch: Patch): Mark[] {
    const marks = this.found.get(patch) ?? findMarks(patch, this.kind, this.threshold);
    this.found.set(patch, marks);
    return marks;
  }
}

const MARK_SPACING = 10;
const MOST_MARKS = 200;

/** Keeps the weightiest mark in each square of a grid, which widens until marks no longer bury the picture. */
function thin(marks: Mark[], view: Viewport): Mark[] {
  let kept = marks;
  for (let spacing = MARK_SPACING; spacing === MARK_SPACING || kept.length > MOST_MARKS; spacing *= 1.5) {
    const squares = new Map<string, Mark>();
    for (const mark of kept) {
      // The grid is fixed to the matrix, so that the same marks stay while it is dragged.
      const { row, col } = middle(mark.cells);
      const square = `${Math.floor((row * view.rows.scale) / spacing)}/${Math.floor((col * view.cols.scale) / spacing)}`;
      if (mark.weight > (squares.get(square)?.weight ?? 0)) {
        squares.set(square, mark);
      }
    }
    kept = [...squares.values()];
  }
  return withoutOverlaps(kept, view);
}

/** Marks in neighbouring squares of a grid may still touch. */
function withoutOverlaps(marks: readonly Mark[], view: Viewport): Mark[] {
  const kept: Mark[] = [];
  for (const mark of marks.toSorted((a, b) => b.weight - a.weight)) {
    const point = pointAt(view, middle(mark.cells));
    const touches = (other: Mark) =>
      distance(point, pointAt(view, middle(other.cells))) < mark.radius + other.radius + 2;
    if (!kept.some(touches)) {
      kept.push(mark);
    }
  }
  return kept;
}

const LEAST_FRAME = 9;

/** Whether a mark is a symbol over a block too small to aim at, rather than the outline of a cell. */
export function isSymbol(mark: Mark, view: Viewport): boolean {
  return !sameLevels(mark.patch, CELL_LEVELS) || scaleOf(view) < LEAST_FRAME;
}

const POINTER_SLACK = 4;

/** The mark that is drawn nearest to a point, if any is within the pointer's reach. */
export function nearestMark<M extends Mark>(
  marks: readonly M[],
  point: Point,
  drawnAt: (mark: M) => Point,
): M | undefined {
  let nearest: M | undefined;
  let least = Number.POSITIVE_INFINITY;
  for (const mark of marks) {
    const away = distance(drawnAt(mark), point);
    if (away <= mark.radius + POINTER_SLACK && away < least) {
      nearest = mark;
      least = away;
    }
  }
  return nearest;
}

/** The symbol under a point, if any. */
export function markAt(marks: readonly Mark[], view: Viewport, point: Point): Mark | undefined {
  const symbols = marks.filter((mark) => isSymbol(mark, view));
  return nearestMark(symbols, point, (mark) => pointAt(view, middle(mark.cells)));
}

/** A patch is 2^8 blocks a side, so one patch this many levels down covers a block. */
const DESCENT = 8;

/** Finds the very value behind a mark, through ever finer patches. */
export async function locate(mark: Mark, load: (key: PatchKey) => Promise<Patch>): Promise<Place> {
  let { patch, cells } = mark;
  while (area(cells) > 1) {
    const finer = { rowLevel: Math.max(patch.rowLevel - DESCENT, 0), colLevel: Math.max(patch.colLevel - DESCENT, 0) };
    patch = await load(keyAt(finer, middle(cells)));
    cells = weightiestWithin(patch, cells, mark.kind);
  }
  return { row: cells.top, col: cells.left };
}

function weightiestWithin(patch: Patch, within: Box, kind: Mark['kind']): Box {
  let best = { cells: within, weight: -1 };
  for (let block = 0; block < patch.rows * patch.cols; block++) {
    const weight = weightOf(patch, block, kind);
    if (weight > best.weight) {
      const { cells } = blockOf(patch, block);
      best = contains(within, cells) ? { cells, weight } : best;
    }
  }
  return best.cells;
}
