import { expect, test } from 'vitest';
import type { Detail } from '../api/types';
import { cellOfIndex, indexOfCell } from './spot';

function detailOf(shape: number[], rowAxis: number, colAxis: number): Detail {
  return { node: { shape }, tensor: { layout: { rowAxis, colAxis } } } as Detail;
}

test.each([
  ['a vector', detailOf([9], 0, 0), [7], { matrix: 0, row: 0, col: 7 }],
  ['a kernel', detailOf([8, 3, 5, 5], 0, 1), [6, 2, 1, 4], { matrix: 0, row: 6, col: 59 }],
  ['a stack', detailOf([4, 6, 2], 1, 2), [3, 5, 1], { matrix: 3, row: 5, col: 1 }],
])('a cell of %s and its coordinates lead to each other', (_, detail, index, cell) => {
  expect(indexOfCell(detail, cell)).toEqual(index);
  expect(cellOfIndex(detail, index)).toEqual(cell);
});

test('coordinates that a changed tensor lacks are no cell', () => {
  expect(cellOfIndex(detailOf([4, 6], 0, 1), [1, 6])).toBeUndefined();
  expect(cellOfIndex(detailOf([4, 6], 0, 1), [1])).toBeUndefined();
});
