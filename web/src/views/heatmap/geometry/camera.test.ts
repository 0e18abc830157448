import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { anyCamera, anyCell, anyPoint, anyStage } from '../testing';
import { cellBox, middle } from './box';
import {
  cellAt,
  closeUp,
  FITTED,
  formatCamera,
  pan,
  parseCamera,
  pixelBox,
  pointAt,
  positionAt,
  reveal,
  scaleOf,
  viewportOf,
  visibleBox,
  zoom,
} from './camera';

const embedding = { rows: 50257, cols: 768, width: 900, height: 700 };
const centre = { x: 450, y: 350 };

test('a tall matrix fills the plot along both axes', () => {
  const picture = pixelBox(viewportOf(FITTED, embedding), { top: 0, left: 0, bottom: 50257, right: 768 });
  expect(Object.values(picture).map((edge) => Math.round(Math.abs(edge)))).toEqual([0, 0, 700, 900]);
});

test('zooming stretches the packed axis alone until cells are square', () => {
  const stretched = viewportOf(zoom(FITTED, embedding, 8, centre), embedding);
  expect(stretched.rows.scale).toBeCloseTo((8 * 700) / 50257);
  expect(stretched.cols.scale).toBe(900 / 768);
  const square = viewportOf(zoom(FITTED, embedding, 1000, centre), embedding);
  expect(square.rows.scale).toBe(square.cols.scale);
});

test('zooming in keeps the place under the pointer', () => {
  forSeeds(500, (chance) => {
    const stage = { ...anyStage(chance), rows: 100 + chance.below(1e6), cols: 100 + chance.below(1e4) };
    const camera = anyCamera(chance, stage);
    const point = anyPoint(chance, stage);
    const before = viewportOf(camera, stage);
    const after = viewportOf(zoom(camera, stage, chance.between(1.1, 4), point), stage);
    const moved = pointAt(after, { row: positionAt(before.rows, point.y), col: positionAt(before.cols, point.x) });
    expect(Math.hypot(moved.x - point.x, moved.y - point.y)).toBeLessThan(0.001);
  });
});

test('zooming far out gives the fitted view, which the URL leaves out', () => {
  forSeeds(200, (chance) => {
    const stage = anyStage(chance);
    expect(formatCamera(zoom(anyCamera(chance, stage), stage, 1e-9, anyPoint(chance, stage)))).toBeUndefined();
  });
});

test('no drag takes the picture out of the plot', () => {
  forSeeds(500, (chance) => {
    const stage = anyStage(chance);
    const camera = anyCamera(chance, stage);
    const by = { x: chance.normal() * 1e7, y: chance.normal() * 1e7 };
    const before = visibleBox(viewportOf(camera, stage));
    const after = visibleBox(viewportOf(pan(camera, stage, by), stage));
    expect(after.bottom - after.top).toBeCloseTo(before.bottom - before.top, 5);
    expect(after.right - after.left).toBeCloseTo(before.right - before.left, 5);
  });
});

test('a camera comes back from the URL within a tenth of a pixel', () => {
  forSeeds(500, (chance) => {
    const stage = anyStage(chance);
    const camera = anyCamera(chance, stage);
    const view = viewportOf(camera, stage);
    const { top, left } = visibleBox(view);
    const before = pointAt(view, { row: top, col: left });
    const after = pointAt(viewportOf(parseCamera(formatCamera(camera)), stage), { row: top, col: left });
    expect(Math.hypot(after.x - before.x, after.y - before.y)).toBeLessThan(0.1);
  });
});

test.each(['', 'left', '1,2', '1,2,0', '1,2,-3', '1,NaN,3', '1,2,Infinity'])('%j is the fitted view', (text) => {
  expect(parseCamera(text)).toEqual(FITTED);
});

test('a close-up shows its cell large enough to print, even beyond 2^32 rows', () => {
  forSeeds(300, (chance) => {
    const stage = { ...anyStage(chance), rows: Math.floor(chance.magnitude(1, 2 ** 36)) };
    const cell = anyCell(chance, stage);
    const view = viewportOf(parseCamera(formatCamera(closeUp(stage, cell))), stage);
    expect(scaleOf(view)).toBeGreaterThanOrEqual(64);
    expect(cellAt(view, pointAt(view, middle(cellBox(cell))))).toEqual(cell);
  });
});

test('revealing a cell brings it into view at the same scale', () => {
  forSeeds(500, (chance) => {
    const stage = anyStage(chance);
    const camera = anyCamera(chance, stage);
    const cell = anyCell(chance, stage);
    const view = viewportOf(reveal(camera, stage, cell), stage);
    expect(cellAt(view, pointAt(view, middle(cellBox(cell))))).toEqual(cell);
    expect(scaleOf(view)).toBe(scaleOf(viewportOf(camera, stage)));
  });
});

test('revealing scrolls for a step beyond the edge, and centres for a jump', () => {
  const camera = { row: 1000, col: 100, scale: 50 };
  expect(reveal(camera, embedding, { row: 1003, col: 100 })).toEqual(camera);
  expect(reveal(camera, embedding, { row: 1007, col: 100 }).row).toBe(1001);
  expect(reveal(camera, embedding, { row: 4000, col: 100 }).row).toBe(4000.5);
});

test('there is no cell beside a small matrix', () => {
  const view = viewportOf(FITTED, { rows: 2, cols: 2, width: 900, height: 700 });
  expect(cellAt(view, { x: 460, y: 340 })).toEqual({ row: 0, col: 1 });
  expect(cellAt(view, { x: 10, y: 340 })).toBeUndefined();
});
