// From blocks to boxes: the bars of a relief, the voxels of a volume, the tiles of a slicing plane.

import type { Paint } from '../../../space/faces/paint';
import { type Axis, centerOf, sizeOf } from '../../../space/geometry';
import type { Box } from '../../../space/scene';
import { mixed, type Rgb, rgbOf } from '../../heatmap/color/colors';
import { shadeOf, twoDigits, unitOf } from '../../heatmap/color/scale';
import { Channel, figureOf, veilOf } from '../../heatmap/data/patch';
import { boxIn, type Form } from '../forms/form';
import type { Plot } from '../plan';
import type { Survey } from '../survey';
import { blockOf, blocksIn, narrowed, product, valuesIn, type Window } from '../window';

export interface Bar extends Box {
  color: Rgb;
  /** Its sides are shaded, so that its form shows. The colour of its top is always true. */
  isLit: boolean;
  /** All its values are masked, so it is flat and hatched. */
  isMasked?: boolean;
  window: Window;
  survey: Survey;
  /** Its block in the survey's patch. It is absent for a mix of colours. */
  number?: number;
}

/** A bar is at most so many times as high as one at the end of the range. */
export const HEIGHT_CAP = 3;
/** The height at the end of the range, in widths of a block, and at most in lengths of the whole form. */
const HEIGHT = { widths: 3.5, valueWidths: 2, kernelWidths: 1.4, lengths: 0.06 };
/** The height of a zero and the thickness of a plane, in widths of a block. */
const SKIN = 0.04;
/** A filter that stays under this share of the range fades to grey, so that a dead one looks dead. */
const FAINTEST_MIX = 0.25;
/** The height of a block with the median extreme, in heights at the end of the range. */
const USUAL_EXTREME = 0.6;
const MOST_VOXELS = 20_000;

function eachBlock(survey: Survey, visit: (plot: Plot, within: number, number: number) => void): void {
  let number = 0;
  for (const plot of survey.plots) {
    for (let within = 0, count = blocksIn(plot.lattice); within < count; within++) {
      visit(plot, within, number++);
    }
  }
}

/** NaN and Inf tint a block by their share of it, as in the 2D view. */
function barOf(survey: Survey, { panel, lattice }: Plot, within: number, number: number, paint: Paint): Bar {
  const { patch, form } = survey;
  const window = blockOf(lattice, within);
  const share = figureOf(patch, number, Channel.nonFinite) / valuesIn(window);
  const plain = shadeOf(paint.coloring, paint.palette, patch, number, paint.channel);
  const veil = patch.masked ? veilOf(patch, number, valuesIn(window)) : 0;
  const veiled = veil > 0 ? mixed(plain, rgbOf(paint.palette.masked[0]), veil) : plain;
  const color = share > 0 ? mixed(plain, rgbOf(paint.palette.nonFinite), share) : veiled;
  const { min, max } = boxIn(form, panel, window);
  return { min, max, color, isLit: true, isMasked: veil === 1, window, survey, number };
}

/** The height of a bar at the end of the range. It goes with the blocks' width, so a relief reads alike at any zoom. */
export function riseOf(survey: Survey): number {
  const { form, plots } = survey;
  const widths = plots.slice(0, 1).map(({ panel, lattice }) => {
    const { x, z } = sizeOf(boxIn(form, panel, blockOf(lattice, 0)));
    return Math.max(x, z);
  });
  const { x, z } = sizeOf(form.bounds);
  const usual = isOfValues(survey) ? HEIGHT.valueWidths : HEIGHT.widths;
  const steepness = form.shape.length === 4 ? HEIGHT.kernelWidths : usual;
  return Math.min(steepness * Math.max(...widths, 1), HEIGHT.lengths * Math.max(x, z));
}

/** Each filter's red, green and blue as one picture, with grey for zero and its own largest magnitude for full colour. */
function mixesOf(survey: Survey, axis: number, rise: number, faintest: number): Bar[] {
  const { form, patch } = survey;
  const mixes: Bar[] = [];
  let first = 0;
  for (const { panel, lattice } of survey.plots) {
    const values = Array.from({ length: blocksIn(lattice) }, (_, k) => figureOf(patch, first + k, Channel.mean));
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), faintest);
    const pixels = values.length / 3;
    for (let pixel = 0; pixel < pixels; pixel++) {
      const byte = (channel: number) => 127.5 * (1 + (values[channel * pixels + pixel] ?? 0) / largest);
      const red = blockOf(lattice, pixel);
      const { min, max } = boxIn(form, panel, narrowed(red, axis, 3));
      const color: Rgb = [byte(0), byte(1), byte(2)];
      const window = narrowed(red, axis, 0, 3);
      mixes.push({ min, max: { ...max, y: SKIN * rise }, color, isLit: false, window, survey });
    }
    first += values.length;
  }
  return mixes;
}

/** What the heights of a relief stand for. */
export interface Heights {
  channel: Channel;
  /** The magnitude of a bar that is as high as riseOf says. */
  unit: number;
}

/** The RMS of blocks hardly varies, and averages a large value away. So under its colours, a bar rises to its extreme. */
export function heightsOf(survey: Survey, paint: Paint): Heights {
  const { patch } = survey;
  if (paint.channel !== Channel.rms || isOfValues(survey)) {
    return { channel: paint.channel, unit: unitOf(paint.coloring) };
  }
  const extremes = Float64Array.from({ length: patch.cols }, (_, k) => Math.abs(figureOf(patch, k, Channel.extreme)));
  const sorted = extremes.filter((extreme) => extreme > 0).sort();
  const median = sorted[Math.floor(sorted.length / 2)] ?? 1;
  return { channel: Channel.extreme, unit: twoDigits(median / USUAL_EXTREME) };
}

export function reliefBars(survey: Survey, paint: Paint, heights: Heights): Bar[] {
  const { patch, form, block } = survey;
  const [rise, unit] = [riseOf(survey), unitOf(paint.coloring)];
  const bars: Bar[] = [];
  eachBlock(survey, (plot, within, number) => {
    const bar = barOf(survey, plot, within, number, paint);
    const isLost = figureOf(patch, number, Channel.nonFinite) === valuesIn(bar.window);
    const height = isLost ? 1 : Math.min(Math.abs(figureOf(patch, number, heights.channel)) / heights.unit, HEIGHT_CAP);
    bar.max.y = rise * Math.max(bar.isMasked ? 0 : height, SKIN);
    bars.push(bar);
  });
  const axis = form.colorAxis;
  return axis !== undefined && block[axis] === 1
    ? [...bars, ...mixesOf(survey, axis, rise, FAINTEST_MIX * unit)]
    : bars;
}

function thinned(box: Box, across: Axis, thickness: number): Box {
  const middle = centerOf(box)[across];
  return {
    min: { ...box.min, [across]: middle - thickness / 2 },
    max: { ...box.max, [across]: middle + thickness / 2 },
  };
}

/** A volume's slices lie far apart. What stands in one is no higher than it is wide, and leaves the rest to look through. */
export function squat(box: Box): Box {
  const { x, y, z } = sizeOf(box);
  return thinned(box, 'y', Math.min(y, Math.max(x, z)));
}

interface Voxels {
  bars: Bar[];
  /** The least magnitude that is shown, and whether the budget has raised it above what was asked. */
  threshold: number;
  isLimited: boolean;
}

/** Without a threshold, the loudest blocks are shown: this share of all, within these counts. */
const USUAL = { share: 0.03, least: 48, most: 4000 };

/** The blocks that reach a threshold, and those with NaN or Inf. The automatic one goes down to what is notable. */
export function voxelsOf(survey: Survey, paint: Paint, wanted: number | undefined, notable = Infinity): Voxels {
  const { patch } = survey;
  const magnitudes = Float64Array.from({ length: patch.cols }, (_, k) => Math.abs(figureOf(patch, k, paint.channel)));
  if (patch.masked) {
    // A query that is padding may spread its attention over keys that are all masked.
    eachBlock(survey, ({ lattice }, within, number) => {
      if (magnitudes[number] && veilOf(patch, number, valuesIn(blockOf(lattice, within))) === 1) {
        magnitudes[number] = 0;
      }
    });
  }
  const sorted = magnitudes.toSorted();
  const ranked = (count: number) => sorted[Math.max(sorted.length - Math.round(count), 0)] ?? 0;
  const usual = ranked(Math.max(USUAL.share * sorted.length, USUAL.least));
  const asked = wanted ?? Math.max(Math.min(usual, notable), ranked(USUAL.most));
  const threshold = Math.max(asked, ranked(MOST_VOXELS));
  const [lost, loud]: [Bar[], Bar[]] = [[], []];
  let passing = 0;
  eachBlock(survey, (plot, within, number) => {
    const magnitude = magnitudes[number] ?? 0;
    const isLost = figureOf(patch, number, Channel.nonFinite) > 0;
    passing += Number(isLost || (magnitude >= asked && magnitude > 0));
    const list = isLost ? lost : loud;
    if (list.length < MOST_VOXELS && (isLost || (magnitude >= threshold && magnitude > 0))) {
      const bar = barOf(survey, plot, within, number, paint);
      list.push({ ...bar, ...squat(bar) });
    }
  });
  const isLimited = passing > MOST_VOXELS;
  return { bars: [...lost, ...loud].slice(0, MOST_VOXELS), threshold: isLimited ? threshold : asked, isLimited };
}

/** The direction across which a plane of a volume is one value thick. */
function normalOf(form: Form, { panel }: Plot): Axis {
  const whole = form.panels[0]?.window ?? [];
  const axis = panel.window.findIndex(({ length }, k) => length < (whole[k]?.length ?? 0));
  return form.courses[axis]?.along ?? 'y';
}

export function planeTiles(survey: Survey, paint: Paint): Bar[] {
  const normals = new Map(survey.plots.map((plot) => [plot, normalOf(survey.form, plot)]));
  const tiles: Bar[] = [];
  eachBlock(survey, (plot, within, number) => {
    const bar = barOf(survey, plot, within, number, paint);
    tiles.push({ ...bar, ...thinned(bar, normals.get(plot) ?? 'y', SKIN), isLit: false });
  });
  return tiles;
}

export function isOfValues({ block }: Survey): boolean {
  return product(block) === 1;
}
