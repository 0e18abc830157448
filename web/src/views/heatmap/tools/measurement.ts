import { formatCount, formatPlural, formatValue } from '../../../ui/format';
import type { Size } from '../data/patch';
import { AXES, type Axis } from '../geometry/axis';
import { area, type Box } from '../geometry/box';
import type { Sides } from '../geometry/ticks';
import { TILE_SIDE } from './grid';
import { describeBox, shapeOf, spanOf, unitAt } from './regions';

/** How many heads or other units a box spans, if it begins and ends on their edges. */
function unitsAcross(cells: Box, axis: Axis, sides: Sides): string | undefined {
  const [start, end] = spanOf(cells, axis);
  const { bands } = sides[axis];
  const crossed = bands.filter((band) => band.start < end && band.start + band.length > start);
  const [{ unit, unitLength } = { unit: '', unitLength: 0 }] = crossed;
  const isAlike = crossed.every((band) => band.unit === unit && band.unitLength === unitLength);
  const isAligned = unitAt(bands, start)?.[0] === start && unitAt(bands, end - 1)?.[1] === end;
  return isAlike && isAligned && /^[a-z ]+$/.test(unit) ? formatPlural((end - start) / unitLength, unit) : undefined;
}

/** The lines of a measurement: its shape, where it lies, and its size in the units of the grid. */
export function describeMeasurement(cells: Box, matrix: Size, sides: Sides): string[] {
  const isTiled = [cells.top, cells.left, cells.bottom, cells.right].every((edge) => edge % TILE_SIDE === 0);
  const diagonal = Math.hypot(cells.bottom - cells.top, cells.right - cells.left);
  const isLine = cells.bottom - cells.top === 1 || cells.right - cells.left === 1;
  const sizes = [
    ...AXES.map((axis) => unitsAcross(cells, axis, sides)),
    isTiled && formatPlural(area(cells) / TILE_SIDE ** 2, 'tile'),
    !isLine && `diagonal ${diagonal < 1000 ? formatValue(diagonal, 4) : formatCount(Math.round(diagonal))}`,
  ];
  const lines = [
    `${shapeOf(cells)} = ${formatPlural(area(cells), 'value')}`,
    describeBox(cells, matrix),
    sizes.filter(Boolean).join(' · '),
  ];
  return lines.filter(Boolean);
}
