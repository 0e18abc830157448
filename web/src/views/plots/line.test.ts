import { expect, test } from 'vitest';
import type { Selection } from '../../context';
import { lineOf } from './line';

const layout = { matrices: 3, rows: 250_001, cols: 7, rowAxis: 1, colAxis: 2 };
const cell = { matrix: 2, row: 250_000, col: 4 };
const selection: Selection = { kind: 'cell', address: '/w', cell };

test.each([
  [undefined, 7, 4],
  ['column', 250_001, 250_000],
  ['all', 5_250_021, 5_250_018],
])('the line %s passes through the selected cell', (wanted, length, place) => {
  const line = lineOf(selection, layout, wanted, 0);
  expect([line.length, line.placeOf(cell), line.cellAt(place)]).toEqual([length, place, cell]);
});

test('a selected region is the line, whatever was wanted before', () => {
  const region = { matrix: 1, row: 10, col: 2, rows: 4, cols: 3 };
  const line = lineOf({ kind: 'region', address: '/w', region }, layout, 'column', 0);
  expect([line.kind, line.length, line.cellAt(7)]).toEqual(['box', 12, { matrix: 1, row: 12, col: 3 }]);
});
