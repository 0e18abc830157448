import { expect, test } from 'vitest';
import { derivationOf } from './derivation';

test('what a view opens is named, and leads back to its tensor', () => {
  expect(derivationOf('=model["/a"].quantize("q4_k") - model["/a"]')).toEqual({ title: 'q4_k error', source: '/a' });
  expect(derivationOf('=(model["/a"][:4]).quantize("nf4")')).toEqual({
    title: 'nf4 values',
    source: '=model["/a"][:4]',
  });
  expect(derivationOf('=model["/a"].col_corr()')).toEqual({ title: 'Column correlation', source: '/a' });
});

test('an expression that only looks like one keeps its own text', () => {
  expect(derivationOf('=model["/a"].quantize("q4_k") - model["/b"]')).toBeUndefined();
  expect(derivationOf('=model["/b"] - model["/a"].quantize("q4_k")')).toBeUndefined();
  expect(derivationOf('/a')).toBeUndefined();
});
