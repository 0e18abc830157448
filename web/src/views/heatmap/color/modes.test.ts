import { expect, test } from 'vitest';
import { originOf } from './modes';

test.each([
  ['=model["/layer/0/q"].row_corr()', '/layer/0/q'],
  ['=(model["a"] - model["b"]).col_corr()', '=model["a"] - model["b"]'],
  ['=(model["a"]) - (model["b"]).col_corr()', undefined],
  ['=model["a"] - model["b"].col_corr()', undefined],
  ['=model["a"].lowrank(3)', undefined],
  ['/layer/0/q', undefined],
])('%s is the correlation of %s', (address, reference) => {
  expect(originOf(address)?.reference).toBe(reference);
});
