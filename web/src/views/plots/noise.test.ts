import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { noiseSpectrum } from './noise';

interface Recorded {
  rows: number;
  cols: number;
  ranks: number[];
  values: number[];
}

const path = new URL('../../../../testdata/reference/noise.json', import.meta.url);
const recorded: Record<string, Recorded> = JSON.parse(readFileSync(path, 'utf8'));

test.each(Object.values(recorded))('the reference for $rows × $cols is what NumPy finds in noise', (expected) => {
  const { rows, cols, ranks, values } = expected;
  const spectrum = noiseSpectrum(rows, cols, rows * cols, Math.min(rows, cols));
  expect(spectrum).toHaveLength(Math.min(rows, cols));
  ranks.forEach((rank, k) => {
    expect(Math.abs((spectrum[rank] ?? 0) - (values[k] ?? 0))).toBeLessThan(0.01 * (values[0] ?? 0));
  });
});
