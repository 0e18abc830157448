import type { JSX } from 'preact';
import { formatPlural } from '../../ui/format';

/** Says what keeps a result from being exact. */
export function Caveats({ of }: { of: { estimate: boolean; nonFinite: number } }): JSX.Element {
  return (
    <>
      {of.estimate && (
        <span class="mark warning" data-tip="It comes from a randomised method, which gives the same answer each time.">
          estimate
        </span>
      )}
      {of.nonFinite > 0 && (
        <span class="mark warning">{formatPlural(of.nonFinite, 'non-finite value')} taken as 0</span>
      )}
    </>
  );
}
