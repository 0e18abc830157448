import { expect, test } from 'vitest';
import type { Band } from '../../../api/types';
import { forSeeds } from '../../../testing/chance';
import { area, cellBox, contains } from '../geometry/box';
import { FITTED, frameBox, pixelAt, revealBox, viewportOf, visibleBox } from '../geometry/camera';
import type { Sides } from '../geometry/ticks';
import { anyCamera, anyCell, anyStage } from '../testing';
import { snapToGrid } from './grid';
import { describeMeasurement } from './measurement';
import { describeBox, stepBox, union, unitAround, wholeBox } from './regions';

const qkv: Band[] = ['q', 'k', 'v'].map((label, k) => ({
  label,
  start: k * 480,
  length: 480,
  unit: 'head',
  unitLength: 80,
}));
const plain = { title: 'input', bands: [] };
const sides: Sides = { matrices: plain, rows: plain, cols: { title: 'output', bands: qkv } };
const matrix = { rows: 300, cols: 1440 };

test('a cell lies in a row, a column, a head and a tile, which the edge cuts short', () => {
  const cell = { row: 299, col: 565 };
  expect(unitAround('row', cell, matrix, sides)).toEqual({ top: 299, left: 0, bottom: 300, right: 1440 });
  expect(unitAround('column', cell, matrix, sides)).toEqual({ top: 0, left: 565, bottom: 300, right: 566 });
  expect(unitAround('head', cell, matrix, sides)).toEqual({ top: 0, left: 560, bottom: 300, right: 640 });
  expect(unitAround('tile', cell, matrix, sides)).toEqual({ top: 256, left: 512, bottom: 300, right: 640 });
  expect(unitAround('head', cell, matrix, { ...sides, cols: plain })).toBeUndefined();
});

test('a tile steps to whole tiles, and a row stays a row', () => {
  const ragged = { top: 256, left: 512, bottom: 300, right: 640 };
  expect(stepBox(ragged, { x: 0, y: -1 }, matrix)).toEqual({ ...ragged, top: 128, bottom: 256 });
  expect(stepBox(ragged, { x: 0, y: 1 }, matrix)).toEqual(ragged);
  const row = { top: 7, left: 0, bottom: 8, right: 1440 };
  expect(stepBox(row, { x: 0, y: 1 }, matrix)).toEqual({ ...row, top: 8, bottom: 9 });
  expect(stepBox(row, { x: 1, y: 0 }, matrix)).toEqual(row);
  expect(describeBox(row, matrix)).toBe('row 7');
});

test('any box steps within the matrix, can be revealed, and is framed whole', () => {
  forSeeds(300, (chance) => {
    const stage = anyStage(chance);
    const box = union(cellBox(anyCell(chance, stage)), cellBox(anyCell(chance, stage)));
    const next = stepBox(box, { x: chance.below(3) - 1, y: chance.below(3) - 1 }, stage);
    expect(contains(wholeBox(stage), next) && area(next) > 0).toBe(true);

    const revealed = visibleBox(viewportOf(revealBox(anyCamera(chance, stage), stage, box), stage));
    expect(revealed.top < box.bottom && revealed.bottom > box.top).toBe(true);
    expect(revealed.left < box.right && revealed.right > box.left).toBe(true);

    if (box.bottom - box.top > 1 && box.right - box.left > 1) {
      const { top, left, bottom, right } = visibleBox(viewportOf(frameBox(stage, box), stage));
      const slack = 1e-6;
      const framed = { top: top - slack, left: left - slack, bottom: bottom + slack, right: right + slack };
      expect(contains(framed, box)).toBe(true);
    }
  });
});

test('a measurement snaps to heads from afar, and to cells from near', () => {
  const stage = { ...matrix, width: 720, height: 600 };
  const far = viewportOf(FITTED, stage).cols;
  const snapped = (position: number) => snapToGrid(far, sides.cols, pixelAt(far, position));
  expect([-50, 87, 125, 203, 1435, 2000].map(snapped)).toEqual([0, 80, 128, 200, 1440, 1440]);
  const near = viewportOf({ row: 0, col: 80, scale: 10 }, stage).cols;
  expect(snapToGrid(near, sides.cols, pixelAt(near, 80.6))).toBe(81);
});

test('a measurement counts whole heads and tiles only', () => {
  expect(describeMeasurement({ top: 0, left: 400, bottom: 120, right: 560 }, matrix, sides)).toEqual([
    '120 × 160 = 19,200 values',
    'rows 0–119, columns 400–559',
    '2 heads · diagonal 200',
  ]);
  expect(describeMeasurement({ top: 0, left: 0, bottom: 256, right: 128 }, matrix, sides)[2]).toBe(
    '2 tiles · diagonal 286.2',
  );
});
