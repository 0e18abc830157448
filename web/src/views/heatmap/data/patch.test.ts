import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { cellBox, contains } from '../geometry/box';
import { anyCell } from '../testing';
import { blockNumber, blockOf, decodePatch, keyAt, patchCells } from './patch';

test('a patch is decoded with its scale, and its last block is cut short at the edge', () => {
  const bytes = Uint8Array.from(
    Buffer.from(
      // One row, two columns, a scale of 4; then the floats 1, −1, −2, 0 and 0.5, 0.5, 0.5, 3.
      '01000000 02000000 0000000000001040 0000803f 000080bf 000000c0 00000000 0000003f 0000003f 0000003f 00004040'.replaceAll(
        ' ',
        '',
      ),
      'hex',
    ),
  );
  const patch = decodePatch({ rowLevel: 2, colLevel: 3, y: 0, x: 1 }, { rows: 4, cols: 2057 }, bytes.buffer);
  expect([blockOf(patch, 0), blockOf(patch, 1)]).toEqual([
    { cells: { top: 0, left: 2048, bottom: 4, right: 2056 }, rms: 4, mean: -4, extreme: -8, nonFinite: 0 },
    { cells: { top: 0, left: 2056, bottom: 4, right: 2057 }, rms: 2, mean: 2, extreme: 2, nonFinite: 3 },
  ]);
});

test('a cell lies in the block that is found for it, at any level', () => {
  forSeeds(500, (chance) => {
    const matrix = { rows: Math.floor(chance.magnitude(1, 2 ** 44)), cols: Math.floor(chance.magnitude(1, 2 ** 44)) };
    const cell = anyCell(chance, matrix);
    const key = keyAt({ rowLevel: chance.below(41), colLevel: chance.below(41) }, cell);
    const cells = patchCells(key, matrix);
    const rows = Math.ceil((cells.bottom - cells.top) / 2 ** key.rowLevel);
    const cols = Math.ceil((cells.right - cells.left) / 2 ** key.colLevel);
    const patch = { ...key, rows, cols, cells, scale: 1, data: new Float32Array() };
    expect(contains(blockOf(patch, blockNumber(patch, cell)).cells, cellBox(cell))).toBe(true);
  });
});
