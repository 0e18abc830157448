import { formatRatio, formatShare } from '../../../ui/format';
import { mixed, type Rgb, rgbOf } from '../color/colors';
import { Ranges, type Wishes } from '../color/ranges';
import { type Coloring, shadeOf, zeroOf } from '../color/scale';
import { SHARE, type Shading, type Shadings, shadingOf } from '../color/shading';
import { blockNumber, blockOf, Channel, figureOf, type Levels, type Patch, sameLevels } from '../data/patch';
import { LARGEST_RATIO } from '../data/relative';
import { area, cellBox, intersect, type Place } from '../geometry/box';
import type { Viewport } from '../geometry/camera';
import { type Layer, levelsOf, mosaicOf } from '../geometry/levels';
import { type Mark, Marker } from './marks';
import type { Look } from './pen';

export interface ShadedLayer extends Layer {
  coloring: Coloring;
}

/** What the legend describes: the best patches in view. */
export interface Key {
  shading: Shading;
  coloring: Coloring;
  levels: Levels;
  /** Names what is shown, if that is not the stored values. */
  label?: string;
}

/** The shares of blocks that lie in the brush. */
export interface Light {
  layers: Layer[];
  /** The share from which a block is as bright as it gets. */
  full: number;
}

/** All the data that one frame shows. */
export interface Scene extends Key {
  view: Viewport;
  /** The shown values, which marks and readouts come from. */
  layers: Layer[];
  /** What is coloured: the same patches, or those of shares. */
  painted: ShadedLayer[];
  light?: Light;
  marks: Mark[];
}

/** The patches at hand, and how they are to be shown. */
export interface Ingredients {
  values: readonly Patch[];
  /** They are coloured in the place of the values: shares in a range, or ratios. */
  shares?: readonly Patch[];
  /** The automatic range comes from these, where other pictures have a say in it. */
  ranged?: readonly Patch[];
  shadings: Shadings;
  wishes: Wishes;
  outliers?: Marker;
}

/** Makes the scenes of one matrix from whichever patches have arrived. */
export class Composer {
  private readonly ranges = new Ranges();
  private readonly nonFinite = new Marker('nonFinite', 0);
  private shading: Shading | undefined;

  constructor(private readonly indexLevel: number) {}

  compose(view: Viewport, { values, shares, ranged, shadings, wishes, outliers }: Ingredients): Scene {
    const levels = levelsOf(view, this.indexLevel);
    const ofValues = mosaicOf(view, levels, values);
    const mosaic = shares ? mosaicOf(view, levels, shares) : ofValues;
    const shading = shadingOf(shadings, view, mosaic, this.shading);
    this.shading = shading;
    const coloringAt = (at: Levels) => this.ranges.coloringOf(shading, wishes, at, ranged ?? shares ?? values);
    const coloring = coloringAt(mosaic.shown);

    // A stand-in on the picture's own range is a blurred copy of it. But means shrink and extremes grow with the
    // block, so where those are the subject, each level keeps its range.
    const rangePerLayer = shading.kind === 'signed' && shading === shadings.far;
    const painted = mosaic.layers.map((layer) => {
      return { ...layer, coloring: rangePerLayer ? coloringAt(layer.patch) : coloring };
    });
    const { layers } = ofValues;
    const marks = [...(outliers?.marksIn(layers, view) ?? []), ...this.nonFinite.marksIn(layers, view)];
    return { view, layers, painted, shading, levels: mosaic.shown, coloring, marks };
  }

  /** Light is laid over the picture, so it takes patches of one level alone, which cannot overlap. */
  light(view: Viewport, shares: readonly Patch[]): Light {
    const { layers, shown } = mosaicOf(view, levelsOf(view, this.indexLevel), shares);
    return {
      layers: layers.filter(({ patch }) => sameLevels(patch, shown)),
      full: this.ranges.coloringOf(SHARE, {}, shown, shares).high,
    };
  }
}

/** Under a brush, the picture gives up this much of its colour. */
export const FADE = 0.8;
/** How bright a block is that has one lit value among very many. */
export const LEAST_LIGHT = 0.4;

function layerAt<L extends Layer>(layers: readonly L[], place: Place): L | undefined {
  return layers.findLast(({ cells }) => area(intersect(cells, cellBox(place))) > 0);
}

function figureAt({ patch }: Layer, place: Place, channel: Channel): number {
  return figureOf(patch, blockNumber(patch, place), channel);
}

/** The colour of a cell that is large enough to be a block of its own. */
export function colorAt({ painted, shading, light }: Scene, { palette, accent }: Look, place: Place): Rgb {
  const layer = layerAt(painted, place);
  if (!layer || figureAt(layer, place, Channel.nonFinite) > 0) {
    return rgbOf(layer ? palette.nonFinite : palette.zero);
  }
  const lit = light && layerAt(light.layers, place);
  if (lit && figureAt(lit, place, Channel.mean) > 0) {
    return rgbOf(colorOfCss(accent));
  }
  const { coloring, patch } = layer;
  const color = shadeOf(coloring, palette, patch, blockNumber(patch, place), shading.channel);
  return light ? mixed(color, rgbOf(zeroOf(coloring, palette)), FADE) : color;
}

/** Reads one of the theme's colours, which are written #rrggbb. */
export function colorOfCss(css: string): number {
  return Number.parseInt(css.trim().slice(1), 16);
}

/** Words for the shares that are drawn at a place. */
export function shareNotes({ painted, shading, light }: Scene, place: Place): string[] {
  function note(layers: readonly Layer[], what: string): string[] {
    const patch = layerAt(layers, place)?.patch;
    const block = patch && blockOf(patch, blockNumber(patch, place));
    if (block && area(block.cells) > 1) {
      return [`${formatShare(block.mean)} of the block ${what}`];
    }
    return block?.mean ? [what] : [];
  }
  return [...note(shading.kind === 'share' ? painted : [], 'near zero'), ...note(light?.layers ?? [], 'in the brush')];
}

/** Words for the relative change that is drawn at a place. */
export function ratioNotes({ painted, shading }: Scene, place: Place): string[] {
  const layer = shading.isRelative ? layerAt(painted, place) : undefined;
  if (!layer) {
    return [];
  }
  const { cells, rms, mean, nonFinite } = blockOf(layer.patch, blockNumber(layer.patch, place));
  if (nonFinite === area(cells)) {
    return [];
  }
  if (rms > LARGEST_RATIO / 2) {
    return ['A is zero here'];
  }
  return [area(cells) > 1 ? `‖Δ‖ ÷ ‖A‖ of the block: ${formatRatio(rms)}` : `Δ ÷ |A|: ${formatRatio(mean)}`];
}
