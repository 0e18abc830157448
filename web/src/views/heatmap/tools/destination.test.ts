import { expect, test } from 'vitest';
import { parseDestination } from './destination';

const layout = { matrices: 1, rows: 260_000, cols: 32, rowAxis: 0, colAxis: 1 };
const parse = (text: string) => parseDestination(text, [260_000, 32], layout);
const box = (top: number, bottom: number, left: number, right: number) => {
  return { kind: 'box', cells: { top, left, bottom, right } };
};

test.each([
  ['250000, 16', { kind: 'index', index: [250_000, 16] }],
  [' [ 3 7 ] ', { kind: 'index', index: [3, 7] }],
  ['-1,-1', { kind: 'index', index: [259_999, 31] }],
  ['7', box(7, 8, 0, 32)],
  ['Row 250,000', box(250_000, 250_001, 0, 32)],
  ['col -1', box(0, 260_000, 31, 32)],
  ['columns 4:8', box(0, 260_000, 4, 8)],
  [':, 3', box(0, 260_000, 3, 4)],
  ['0:64, -8:', box(0, 64, 24, 32)],
  ['5:999999, :-30', box(5, 260_000, 0, 2)],
  ['3, 32', { kind: 'mistake', reason: '32 selects nothing: that axis runs from 0 to 31.' }],
  ['9:3', { kind: 'mistake', reason: '9:3 selects nothing: that axis runs from 0 to 259,999.' }],
  ['1, 2, 3', { kind: 'mistake', reason: 'Give a row and a column, or one number for each of the 2 axes.' }],
  [' the', undefined],
  ['1.5', undefined],
  ['', undefined],
])('%j is read as NumPy would read it', (text, expected) => {
  expect(parse(text)).toEqual(expected);
});

test('a vector takes one coordinate, and a stack takes all or those of its matrix', () => {
  const vector = { matrices: 1, rows: 1, cols: 10, rowAxis: 0, colAxis: 0 };
  expect(parseDestination('4', [10], vector)).toEqual({ kind: 'index', index: [4] });
  expect(parseDestination('2:6', [10], vector)).toEqual(box(0, 1, 2, 6));
  const stack = { matrices: 8, rows: 4, cols: 6, rowAxis: 1, colAxis: 2 };
  expect(parseDestination('7, 3, 5', [8, 4, 6], stack)).toEqual({ kind: 'index', index: [7, 3, 5] });
  expect(parseDestination('3, 5', [8, 4, 6], stack)).toEqual(box(3, 4, 5, 6));
});
