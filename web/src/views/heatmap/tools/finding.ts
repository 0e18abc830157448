// Going to the largest values, and to those that are not finite.
import { findLargest, findNonFinite } from '../../../api/region';
import type { Cell, Found } from '../../../api/types';
import { inspection } from '../../../context';
import { formatCount } from '../../../ui/format';
import type { Toolkit } from './toolkit';

/** The engine ranks no further. */
const MOST_RANKS = 10_000;

/** The rank that each heatmap was last taken to. */
const ranks = new WeakMap<Toolkit, number>();
let searching = new AbortController();

/** Goes to what a search finds, unless the user has moved or searched again meanwhile. */
async function seek(
  kit: Toolkit,
  search: (signal: AbortSignal) => Promise<Found>,
  describe: (found: Found) => string,
): Promise<void> {
  searching.abort();
  searching = new AbortController();
  const signal = AbortSignal.any([searching.signal, inspection.untilNextMove()]);
  try {
    const found = await search(signal);
    signal.throwIfAborted();
    if (found.cell) {
      kit.goToCell(found.cell);
    }
    kit.say(describe(found));
  } catch (error) {
    if (!signal.aborted) {
      kit.report(error);
    }
  }
}

function goToRank(kit: Toolkit, rank: number): Promise<void> {
  ranks.set(kit, rank);
  return seek(
    kit,
    (signal) => findLargest(kit.modelId, kit.heatmap.subject.address, rank, signal),
    ({ cell, text, total }) => {
      if (!cell) {
        ranks.delete(kit);
        return total === 0 ? 'No value is finite.' : 'There is no smaller value.';
      }
      return `${rank === 0 ? 'The largest' : `Number ${formatCount(rank + 1)}`} in magnitude: ${text}`;
    },
  );
}

export function goToLargest(kit: Toolkit): Promise<void> {
  return goToRank(kit, 0);
}

export function goToNextLargest(kit: Toolkit): Promise<void> {
  return goToRank(kit, ((ranks.get(kit) ?? -1) + 1) % MOST_RANKS);
}

export function goToNonFinite(kit: Toolkit): Promise<void> {
  const { heatmap, modelId } = kit;
  const place = heatmap.selected.value;
  const after: Cell | undefined = place && { matrix: heatmap.matrix.value, row: place.row, col: place.col };
  return seek(
    kit,
    (signal) => findNonFinite(modelId, heatmap.subject.address, after, signal),
    ({ cell, text, total }) => {
      if (!cell) {
        return 'There is no NaN or Inf in this tensor.';
      }
      return total === 1
        ? `${text}: the only value that is not finite`
        : `${text}: one of ${formatCount(total)} values that are not finite`;
    },
  );
}
