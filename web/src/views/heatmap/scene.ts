import type { Viewport } from './camera';
import { type Layer, levelsOf, mosaicOf } from './levels';
import { type Mark, Marker } from './marks';
import type { Levels, Patch } from './patch';
import { type Mode, type Range, Ranges, type Shading, shadingOf } from './shading';

export interface ShadedLayer extends Layer {
  range: Range;
}

/** All the data that one frame shows. */
export interface Scene {
  view: Viewport;
  layers: ShadedLayer[];
  shading: Shading;
  /** Levels and range are those of the best patches in view, which the legend describes. */
  levels: Levels;
  range: Range;
  marks: Mark[];
}

/** Makes the scenes of one matrix from whichever patches have arrived. */
export class Composer {
  private readonly ranges = new Ranges();
  private readonly nonFinite = new Marker('nonFinite', 0);
  private shading: Shading | undefined;

  constructor(private readonly indexLevel: number) {}

  compose(view: Viewport, patches: readonly Patch[], mode: Mode, outliers: Marker | undefined): Scene {
    const mosaic = mosaicOf(view, levelsOf(view, this.indexLevel), patches);
    const shading = shadingOf(mode, view, mosaic, this.shading);
    this.shading = shading;
    const range = this.ranges.of(shading, mosaic.shown, patches);

    // A stand-in on the picture's own range is a blurred copy of it. But means shrink and extremes grow with the
    // block, so where those are the subject, each level keeps its range.
    const rangePerLayer = shading.ramp === 'signed' && shading === mode.far;
    const layers = mosaic.layers.map((layer) => {
      return { ...layer, range: rangePerLayer ? this.ranges.of(shading, layer.patch, patches) : range };
    });
    const marks = [...(outliers?.marksIn(layers, view) ?? []), ...this.nonFinite.marksIn(layers, view)];
    return { view, layers, shading, levels: mosaic.shown, range, marks };
  }
}
