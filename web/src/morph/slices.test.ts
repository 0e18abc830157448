import { expect, test } from 'vitest';
import type { Detail } from '../api/types';
import { slicesOf } from './slices';

function tensorOf(shape: number[], rowAxis: number, colAxis: number): Detail {
  return { node: { shape }, tensor: { layout: { rowAxis, colAxis } } } as Detail;
}

test('a region becomes the slices that NumPy would take', () => {
  const region = { matrix: 0, row: 2, col: 0, rows: 3, cols: 8 };
  expect(slicesOf(tensorOf([6, 8], 0, 1), region)).toBe('[2:5, :]');
  expect(slicesOf(tensorOf([4, 6, 9], 1, 2), { ...region, matrix: 3 })).toBe('[3:4, 2:5, 0:8]');
  expect(slicesOf(tensorOf([9], 0, 0), { ...region, row: 0, rows: 1, col: 1 })).toBe('[1:9]');
});

test('columns that run over a kernel’s axes become the least block that holds them', () => {
  const kernel = tensorOf([6, 4, 3, 3], 0, 1);
  expect(slicesOf(kernel, { matrix: 0, row: 0, col: 8, rows: 6, cols: 2 })).toBe('[:, 0:2, :, :]');
  expect(slicesOf(kernel, { matrix: 0, row: 1, col: 10, rows: 1, cols: 2 })).toBe('[1:2, 1:2, 0:1, 1:3]');
});
