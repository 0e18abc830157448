// What the Distribution view adds for a layer, a module or a model, whose tensors are counted together.
import type { JSX } from 'preact';
import type { Pool } from '../../api/types';
import { formatCount, formatPlural } from '../../ui/format';
import { Empty } from '../../ui/states';
import { Offer } from '../../widgets/OnRequest';

export function PoolMembers({ pool, isFiltered }: { pool: Pool; isFiltered: boolean }): JSX.Element {
  return (
    <>
      <span data-tip="Their values are counted as one. Beside weights, buffers and tied copies are left out.">
        {formatPlural(pool.tensors, 'tensor')}
        {isFiltered && ' in the filter'}
      </span>
      {pool.unreadable > 0 && <span class="mark warning">{formatCount(pool.unreadable)} more without values</span>}
    </>
  );
}

/** Stands in for the plot of a group that has nothing to count, or too much to count unasked. */
export function Uncounted({ pool, run }: { pool: Pool; run: () => void }): JSX.Element {
  if (pool.tensors > 0) {
    return (
      <Offer title={`Count the values of ${formatPlural(pool.tensors, 'tensor')}`} run={run}>
        This takes {pool.cost}. The Inspector has their magnitudes from the index, which costs nothing.
      </Offer>
    );
  }
  return <Empty title="There are no values to count" />;
}
