import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { galleryOf } from './gallery';
import { slicesOf } from './slices';

test("an output channel's panel shows each of its values exactly once", () => {
  forSeeds(100, (chance) => {
    const shape = [300, 1 + chance.below(70), 1 + chance.below(7), 2 + chance.below(6)];
    const cols = shape.slice(1).reduce((product, length) => product * length);
    const gallery = galleryOf(shape, { matrices: 1, rows: 300, cols, rowAxis: 0, colAxis: 1 });
    const { width = 0, height = 0 } = gallery ?? {};
    const panel = gallery?.panel(299);
    const places = Array.from({ length: width * height }, (_, k) => ({ x: k % width, y: Math.floor(k / width) }))
      .flatMap((dot) => panel?.placeAt(dot) ?? [])
      .sort((a, b) => a.col - b.col);
    expect(places).toEqual(Array.from({ length: cols }, (_, col) => ({ row: 299, col })));
  });
});

test('a matrix of a stack is named by its index along each leading axis', () => {
  const shape = [2, 3, 1000, 64];
  const layout = { matrices: 6, rows: 1000, cols: 64, rowAxis: 2, colAxis: 3 };
  expect(slicesOf(shape, layout, 5).map(({ index, stride }) => [index, stride])).toEqual([
    [1, 3],
    [2, 1],
  ]);
  expect(galleryOf(shape, layout)).toMatchObject({ count: 6, width: 64, height: 125 });
  expect(galleryOf(shape, layout)?.panel(4).label).toBe('[1, 1]');
});

test('a plain matrix and a 1 × 1 convolution have no small multiples', () => {
  const layout = { matrices: 1, rows: 8, cols: 8, rowAxis: 0, colAxis: 1 };
  expect([galleryOf([8, 8], layout), galleryOf([8, 8, 1, 1], layout)]).toEqual([undefined, undefined]);
});
