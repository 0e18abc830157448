// What a bar means: its place in the heatmap's coordinates, and its words for the readout.
import type { Region } from '../../api/types';
import type { Selection } from '../../context';
import type { Hit } from '../../space/scene';
import { formatCount, formatValue } from '../../ui/format';
import { Channel, figureOf } from '../heatmap/data/patch';
import { TILE_SIDE } from '../heatmap/tools/grid';
import type { Bar } from './drawing/bars';
import { around, boxesOf, type Form } from './forms/form';
import { commonOf, regionOf, valuesIn, type Window, windowOf } from './window';

export function isFlat({ kind }: Form): boolean {
  return kind === 'relief' || kind === 'heads';
}

export function selectedRegion(selection: Selection, address: string): Region | undefined {
  if (selection.kind === 'cell' && selection.address === address) {
    return { ...selection.cell, rows: 1, cols: 1 };
  }
  return selection.kind === 'region' && selection.address === address ? selection.region : undefined;
}

/** Such as "head 4 · sharing KV head 1", and the place on each axis that the 2D layout hides. */
function whereabouts(form: Form, window: Window): string[] {
  const unit = form.units.find((each) => commonOf(each.window, window));
  const [panel] = form.panels;
  const places = window.map(({ start, length }, axis) => {
    const { name, labelOf } = form.courses[axis] ?? {};
    const first = start - (form.kind === 'volume' && !labelOf ? (panel?.window[axis]?.start ?? 0) : 0);
    const [from, to] = [first, first + length - 1].map((place) => labelOf?.(place) ?? place);
    return name && `${name} ${length > 1 ? `${from}–${to}` : from}`;
  });
  const isPlain = isFlat(form) && !form.courses.some(({ labelOf }) => labelOf);
  const named = [isPlain ? unit?.label : places.filter(Boolean).join(', '), unit?.group].filter(Boolean).join(' · ');
  return named ? [named] : [];
}

function figuresOf({ survey: { patch }, number, window }: Bar): Pick<Hit, 'value'> & { notes: string[] } {
  if (number === undefined || valuesIn(window) === 1) {
    return { notes: [] };
  }
  const lost = figureOf(patch, number, Channel.nonFinite);
  const faults = lost > 0 ? [`${formatCount(lost)} NaN or Inf`] : [];
  if (lost === valuesIn(window)) {
    return { value: faults[0], notes: [] };
  }
  const extreme = `Extreme ${formatValue(figureOf(patch, number, Channel.extreme))}`;
  return { value: `RMS ${formatValue(figureOf(patch, number, Channel.rms))}`, notes: [extreme, ...faults] };
}

function maskNotes({ survey: { patch }, number, window }: Bar): string[] {
  const masked = number === undefined ? 0 : (patch.masked?.[number] ?? 0);
  if (masked === 0) {
    return [];
  }
  return [masked === valuesIn(window) ? 'masked' : `${formatCount(masked)} masked`];
}

function tileAround({ shape: [, rows = 0, cols = 0] }: Form, { matrix, row, col }: Region): Region {
  const [top, left] = [row - (row % TILE_SIDE), col - (col % TILE_SIDE)];
  return { matrix, row: top, col: left, rows: Math.min(TILE_SIDE, rows - top), cols: Math.min(TILE_SIDE, cols - left) };
}

type Meaning = Pick<Hit, 'cell' | 'region' | 'value' | 'box' | 'notes'>;

/** A bar is its value or its block. On the address grid, a block that is smaller than a tile stands for its tile. */
export function meaningOf(bar: Bar, snapsToTiles: boolean): Meaning {
  const { form } = bar.survey;
  const region = regionOf(form.shaping, bar.window);
  const places = [...whereabouts(form, bar.window), ...maskNotes(bar)];
  const box = { min: bar.min, max: bar.max };
  if (valuesIn(bar.window) === 1) {
    return { cell: { matrix: region.matrix, row: region.row, col: region.col }, box, notes: places };
  }
  if (snapsToTiles && isFlat(form) && Math.max(region.rows, region.cols) < TILE_SIDE) {
    const tile = tileAround(form, region);
    const { min, max } = around(boxesOf(form, windowOf(form.shaping, tile)));
    const notes = [`Tile ${tile.row / TILE_SIDE}, ${tile.col / TILE_SIDE}`];
    return { region: tile, box: { min, max: { ...max, y: bar.max.y } }, notes };
  }
  const { value, notes } = figuresOf(bar);
  return { region, value, box, notes: [...places, ...notes] };
}
