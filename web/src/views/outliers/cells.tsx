import type { JSX } from 'preact';
import type { OutlierCost } from '../../api/types';

export function formatSaved({ saved }: OutlierCost): string {
  return saved === null ? '–' : `${(100 * saved).toFixed(2)}%`;
}

export function formatError({ relf }: OutlierCost): string {
  return relf?.toPrecision(4) ?? '–';
}

export function formatTimes(ratio: number): string {
  return `${ratio.toFixed(1)}×`;
}

/** Gives what is saved a bar, as a share of the most in its table. */
export function SavedCell({ cost, among }: { cost: OutlierCost; among: { kept: OutlierCost }[] }): JSX.Element {
  const most = Math.max(...among.map(({ kept }) => kept.saved ?? 0));
  return (
    <td class="figure bar" style={{ '--share': most > 0 ? Math.max(cost.saved ?? 0, 0) / most : 0 }}>
      {formatSaved(cost)}
    </td>
  );
}
