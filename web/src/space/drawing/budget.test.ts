import { expect, test } from 'vitest';
import { affordableRatio, BYTES_PER_PIXEL, GPU_BUDGET } from './budget';

const MiB = 2 ** 20;

test('a laptop keeps its pixels, and a large display gives up only as many as the budget needs', () => {
  expect(affordableRatio({ width: 1200, height: 800, orthographic: false }, 2, 40 * MiB)).toBe(2);
  for (const held of [0, 100 * MiB, 200 * MiB]) {
    const bytesAt = (ratio: number) => held + 3000 * 1800 * ratio ** 2 * BYTES_PER_PIXEL;
    const ratio = affordableRatio({ width: 3000, height: 1800, orthographic: false }, 2, held);
    expect(bytesAt(ratio)).toBeLessThanOrEqual(GPU_BUDGET);
    expect(bytesAt(ratio + 0.25)).toBeGreaterThan(GPU_BUDGET);
  }
});
