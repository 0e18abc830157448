// Leaves out the blocks that lie in hidden parts of a fused or stacked tensor.
import type { Part } from '../../api/types';
import type { Window } from './window';

/** The number, in row-major order, of the value in a window's middle. */
function middleOf(shape: readonly number[], window: Window): number {
  return window.reduce((sum, { start, length }, axis) => sum * (shape[axis] ?? 1) + start + Math.floor(length / 2), 0);
}

/** A block that lies across two parts goes with its middle. */
export function outsideParts<Block extends { window: Window }>(
  blocks: Block[],
  shape: readonly number[],
  parts: readonly Part[],
): Block[] {
  const count = parts[0]?.count;
  if (count === undefined) {
    return blocks;
  }
  const byFirst = new Map<number, Part[]>();
  for (const part of parts) {
    byFirst.set(part.first, [...(byFirst.get(part.first) ?? []), part]);
  }
  return blocks.filter(({ window }) => {
    const middle = middleOf(shape, window);
    const offset = middle % count;
    const holdsIt = ({ start, length, period }: Part) => offset % period >= start && offset % period < start + length;
    return !byFirst.get(middle - offset)?.some(holdsIt);
  });
}
