import { type Levels, type Patch, type PatchKey, patchCells, patchSize, sameLevels } from '../data/patch';
import { area, type Box, contains, intersect, tilesOver } from './box';
import { FITTED, type Stage, type Viewport, viewportOf, visibleBox } from './camera';

/** A matrix of no more values than this is read in a blink, so a coarse picture first would only flicker. */
const READ_AT_ONCE = 2 ** 22;

/** The finest level whose blocks still take a pixel each, so that none goes unseen. */
function levelAt(scale: number): number {
  return Math.max(Math.ceil(-Math.log2(scale)), 0);
}

export function levelsOf({ rows, cols, finestLevel = 0 }: Viewport, indexLevel: number): Levels {
  const rowLevel = Math.max(levelAt(rows.scale), finestLevel);
  const colLevel = Math.max(levelAt(cols.scale), finestLevel);
  // Every level of an axis of one cell gives the same blocks, so the index can answer for a long vector.
  if (rows.cells === 1 && colLevel >= indexLevel) {
    return { rowLevel: indexLevel, colLevel };
  }
  if (cols.cells === 1 && rowLevel >= indexLevel) {
    return { rowLevel, colLevel: indexLevel };
  }
  return { rowLevel, colLevel };
}

/** A chart can show several values in one column of pixels. */
const CHART_DENSITY = 8;

export function chartLevelsOf(view: Viewport, indexLevel: number): Levels {
  return levelsOf({ ...view, cols: { ...view.cols, scale: view.cols.scale * CHART_DENSITY } }, indexLevel);
}

export function keysOver(cells: Box, levels: Levels): PatchKey[] {
  const { rows, cols } = patchSize(levels);
  return tilesOver(cells, rows, cols).map((tile) => ({ ...levels, ...tile }));
}

/** The patches of a view at its own levels. */
export function keysIn(view: Viewport, indexLevel: number): PatchKey[] {
  return keysOver(visibleBox(view), levelsOf(view, indexLevel));
}

/** A patch that takes a read of more values than this is too dear to load on a guess. */
const READ_AHEAD = 2 ** 24;
const MOST_AHEAD = 32;

/** The patches that border on those of a view, which a pan brings in first. The nearest lead. */
export function keysAround(view: Viewport, indexLevel: number): PatchKey[] {
  const levels = levelsOf(view, indexLevel);
  const matrix = { rows: view.rows.cells, cols: view.cols.cells };
  const { rows, cols } = patchSize(levels);
  const visible = visibleBox(view);
  const widened = {
    top: Math.max(visible.top - rows, 0),
    left: Math.max(visible.left - cols, 0),
    bottom: Math.min(visible.bottom + rows, matrix.rows),
    right: Math.min(visible.right + cols, matrix.cols),
  };
  const isFromIndex = Math.min(levels.rowLevel, levels.colLevel) >= indexLevel;
  const isWorthIt = (cells: Box) => area(intersect(cells, visible)) === 0 && (isFromIndex || area(cells) <= READ_AHEAD);
  return keysOver(widened, levels)
    .filter((key) => isWorthIt(patchCells(key, matrix)))
    .slice(0, MOST_AHEAD);
}

function fromIndex({ rowLevel, colLevel }: Levels, indexLevel: number): Levels {
  return { rowLevel: Math.max(rowLevel, indexLevel), colLevel: Math.max(colLevel, indexLevel) };
}

/** The patches that a view needs, most urgent first. The whole matrix is always among them, to fall back on. */
export function wantedKeys(view: Viewport, stage: Stage, indexLevel: number, isIndexed = true): PatchKey[] {
  const whole = viewportOf(FITTED, stage);
  const wholeLevels = levelsOf(whole, indexLevel);
  const levels = levelsOf(view, indexLevel);
  const sharp = keysIn(view, indexLevel);
  if (!isIndexed || stage.rows * stage.cols <= READ_AT_ONCE) {
    return [...sharp, ...keysIn(whole, indexLevel)];
  }
  return [
    ...keysOver(visibleBox(whole), fromIndex(wholeLevels, indexLevel)),
    ...keysOver(visibleBox(view), fromIndex(levels, indexLevel)),
    ...sharp,
  ];
}

/** The part of a patch that is drawn. */
export interface Layer {
  patch: Patch;
  cells: Box;
}

/** What there is to draw of a view. Later layers cover earlier ones. */
export interface Mosaic {
  levels: Levels;
  /** The levels of the best patch in view. */
  shown: Levels;
  layers: Layer[];
  /** How many of the layers are at the view's own levels. */
  sharp: number;
}

/** Covers a view with the patches at hand: its own where they have arrived, and elsewhere those nearest in level. */
export function mosaicOf(view: Viewport, levels: Levels, patches: readonly Patch[]): Mosaic {
  const distance = (patch: Patch) =>
    Math.abs(patch.rowLevel - levels.rowLevel) + Math.abs(patch.colLevel - levels.colLevel);
  const bestFirst = [...patches].sort((a, b) => distance(a) - distance(b));
  const visible = visibleBox(view);
  const matrix = { rows: view.rows.cells, cols: view.cols.cells };
  const keys = keysOver(visible, levels);
  const layers = keys.flatMap((key) => cover(intersect(patchCells(key, matrix), visible), bestFirst));
  const sharp = layers.filter((layer) => sameLevels(layer.patch, levels)).length;
  const shown = bestFirst.find((patch) => area(intersect(patch.cells, visible)) > 0) ?? levels;
  return { levels, shown, layers, sharp };
}

function cover(region: Box, bestFirst: readonly Patch[]): Layer[] {
  const layers: Layer[] = [];
  for (const patch of bestFirst) {
    const cells = intersect(patch.cells, region);
    if (area(cells) > 0 && !layers.some((better) => contains(better.cells, cells))) {
      layers.unshift({ patch, cells });
    }
  }
  return layers;
}
