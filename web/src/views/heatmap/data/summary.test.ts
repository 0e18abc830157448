import { expect, test } from 'vitest';
import { remarkOn } from './summary';

function remark(shape: number[], dtype: string, values: Record<string, number | null>): string | undefined {
  const figures = Object.entries(values).map(([id, value]) => ({ id, value, text: String(value) }));
  return remarkOn(shape, dtype, {
    figures,
    covered: 1,
    tensors: 1,
    octaves: { top: 0, counts: [], smaller: 0, zero: 0 },
  });
}

test('a picture of one colour is explained', () => {
  expect(remark([], 'F32', { min: 2, max: 2 })).toBe('A single value, with no axes.');
  expect(remark([8], 'F32', { min: 0, max: 0 })).toBe('Every value is 0.');
  expect(remark([8], 'F32', { min: 1, max: 1, nan_count: 2 })).toBe('Every value is 1, but for 2 NaN or Inf.');
  expect(remark([8], 'F32', { min: null, max: null, nan_count: 5, inf_count: 3 })).toBe(
    'Every value is NaN or infinite.',
  );
});

test('values that differ, or that may differ beyond a double, get no remark', () => {
  expect(remark([8], 'F32', { min: 0, max: 1 })).toBeUndefined();
  expect(remark([8], 'I64', { min: 2 ** 60, max: 2 ** 60 })).toBeUndefined();
});
