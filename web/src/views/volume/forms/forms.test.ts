import { expect, test } from 'vitest';
import type { Axis, Band } from '../../../api/types';
import { AXES } from '../../../space/geometry';
import { type Chance, forSeeds } from '../../../testing/chance';
import { blockOf, blocksIn, product, regionOf, valuesIn, windowOf } from '../window';
import { formsOf } from '.';
import { boxIn, type Specimen } from './form';

function specimenOf(shape: number[], rowAxis: number, axes: Axis[] = []): Specimen {
  const colAxis = Math.min(rowAxis + 1, shape.length - 1);
  const [matrices = 1, rows = 1, cols = 1] = [
    shape.slice(0, rowAxis),
    shape.slice(rowAxis, colAxis),
    shape.slice(colAxis),
  ].map(product);
  const layout = { matrices, rows, cols, rowAxis, colAxis };
  return { shape, matrix: matrices - 1, tensor: { layout, indexLevel: 7, axes, facts: [] } };
}

function band(label: string, start: number, length: number, more: Partial<Band> = {}): Band {
  return { label, start, length, unit: '', unitLength: 0, ...more };
}

/** One to three fused parts of a few heads, along its rows or its columns. */
function projectionOf(chance: Chance): Specimen {
  const [parts, unitLength] = [1 + chance.below(3), 1 + chance.below(4)];
  const length = unitLength * (1 + chance.below(4));
  const bands = ['q', 'k', 'v']
    .slice(0, parts)
    .map((label, part) => band(label, part * length, length, { unit: 'head', unitLength }));
  const axes = [
    { meaning: 'out', bands },
    { meaning: 'in', bands: [] },
  ];
  const shape = [parts * length, 5];
  return chance.unit() < 0.5 ? specimenOf(shape, 0, axes) : specimenOf(shape.reverse(), 0, axes.reverse());
}

function unitsOf(bands: Band[], headsPerGroup?: number): string[] {
  const rows = bands.reduce((sum, { length }) => sum + length, 0);
  const [form] = formsOf(specimenOf([rows, 10], 0, [{ meaning: 'out', bands, headsPerGroup }]));
  return form.units.map(({ label, group, window }) => `${window[1]?.start} ${label}: ${group}`);
}

test('every form gives each value a place of its own, which leads back to its cell', () => {
  forSeeds(60, (chance) => {
    const rank = 1 + chance.below(5);
    const shape = Array.from({ length: rank }, () => 1 + chance.below(rank > 2 ? 4 : 90 / rank));
    const hasHeads = rank <= 2 && chance.unit() < 0.5;
    const specimen = hasHeads
      ? projectionOf(chance)
      : specimenOf(shape, chance.unit() < 0.5 ? 0 : Math.max(rank - 2, 0));
    const { rows, cols } = specimen.tensor.layout;
    for (const form of formsOf(specimen)) {
      const [places, cells] = [new Set<string>(), new Set<string>()];
      for (const panel of form.panels) {
        const lattice = panel.window.map((run) => ({ ...run, step: 1 }));
        for (let number = 0; number < blocksIn(lattice); number++) {
          const window = blockOf(lattice, number);
          const region = regionOf(form.shaping, window);
          places.add(AXES.map((axis) => boxIn(form, panel, window).min[axis]).join());
          cells.add(
            JSON.stringify(windowOf(form.shaping, region)) === JSON.stringify(window) ? JSON.stringify(region) : '',
          );
        }
      }
      const values = form.panels.reduce((sum, { window }) => sum + valuesIn(window), 0);
      expect([places.size, cells.size, cells.has(''), values % (rows * cols)]).toEqual([values, values, false, 0]);
    }
  });
});

test('grouped-query attention says which query heads share a KV head', () => {
  const [heads, kv] = [
    { unit: 'head', unitLength: 4 },
    { unit: 'kv head', unitLength: 4, serves: 2 },
  ];
  expect(unitsOf([band('q', 0, 16, heads), band('k', 16, 8, kv)], 2)).toEqual([
    '0 q head 0: sharing KV head 0',
    '4 q head 1: sharing KV head 0',
    '8 q head 2: sharing KV head 1',
    '12 q head 3: sharing KV head 1',
    '16 k KV head 0: k for query heads 0–1',
    '20 k KV head 1: k for query heads 2–3',
  ]);
});

test('the q, k and v of each head line up', () => {
  const bands = ['q', 'k', 'v'].map((label, part) => band(label, 8 * part, 8, { unit: 'head', unitLength: 4 }));
  const [form] = formsOf(specimenOf([24, 10], 0, [{ meaning: 'out', bands }]));
  expect(form.panels.map(({ origin }) => origin.z)).toEqual([0, 6, 0, 6, 0, 6]);
  expect(form.panels.map(({ origin }) => origin.x)).toEqual([0, 0, 14, 14, 28, 28]);
});

test('the one KV head of multi-query attention serves all', () => {
  const kv = { unit: 'kv head', unitLength: 4, serves: 71 };
  expect(unitsOf([band('', 0, 4, kv)])).toEqual(['0 KV head 0: serves query heads 0–70']);
});

test('latent attention splits into what all heads share, and then by head', () => {
  expect(unitsOf([band('latent', 0, 14), band('rotary key', 14, 4)])).toEqual([
    '0 latent: expanded to k and v of all heads',
    '14 rotary key: shared by all heads',
  ]);
  expect(unitsOf([band('k, v in turn', 0, 12, { unit: 'head', unitLength: 6 })])).toEqual([
    '0 head 0: each head: k, v in turn',
    '6 head 1: each head: k, v in turn',
  ]);
});
