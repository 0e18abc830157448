import { expect, test } from 'vitest';
import { toCsv } from './csv';

test.each([
  ['wte.weight', false, 'wte.weight'],
  ['a,"b"\nc', false, '"a,""b""\nc"'],
  ['=1+1', false, "'=1+1"],
  [' @SUM(A1)', false, "' @SUM(A1)"],
  ['+1', false, "'+1"],
  ['-1', false, "'-1"],
  ['a;=1', false, '"a;=1"'],
  ['-1.5e-7', true, '-1.5e-7'],
  ['-Inf', true, "'-Inf"],
  ['-1+A1', true, "'-1+A1"],
])('the cell %j, numeric %s, is written %j', (cell, numeric, written) => {
  expect(toCsv([{ id: 'x', numeric, metric: '' }], [{ reference: '', cells: [cell] }])).toBe(`x\n${written}\n`);
});

test('a heading is text too', () => {
  const columns = ['name', '-min'].map((id) => ({ id, numeric: true, metric: '' }));
  expect(toCsv(columns, [])).toBe("name,'-min\n");
});
