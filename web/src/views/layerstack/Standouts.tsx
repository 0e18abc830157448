import type { JSX } from 'preact';
import type { StackSummary } from '../../api/types';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { colorAt } from '../../space/gauge/colors';
import { formatPlural } from '../../ui/format';
import { offeredStandout } from './settings';

const OUTLIER_TIP = 'Over 4 robust deviations from the median of its role, and over 1.5 times above or below it.';

function verdictOf({ outliers, standouts, gauge }: StackSummary): string {
  if (gauge.ticks.length === 0) {
    return 'They follow once figures are known.';
  }
  if (standouts.length === 0) {
    return 'No tensor differs from the median of its role.';
  }
  const count = outliers > 0 ? `${formatPlural(outliers, 'outlier')}. ` : '';
  return `${count}These lie furthest from their roles’ medians.`;
}

export function Standouts({ summary, selected }: { summary: StackSummary; selected: string }): JSX.Element {
  const { standouts, gauge } = summary;
  const next = standouts[(standouts.findIndex(({ address }) => address === selected) + 1) % standouts.length];
  useOffer(offeredStandout, next && (() => inspection.select(next.address)));

  return (
    <section class="gauge-list" aria-label="Standouts">
      <h3>Standouts</h3>
      <p class="muted">{verdictOf(summary)}</p>
      {standouts.map(({ address, place, role, figure, median, against, shade, outlier }) => (
        <button
          key={address}
          type="button"
          aria-pressed={address === selected}
          data-tip-title={`${place} ${role}`}
          data-tip={`${figure} against a median of ${median}.${outlier ? ` ${OUTLIER_TIP}` : ''}`}
          onClick={() => inspection.select(address)}
        >
          <span class="gauge-swatch" style={{ background: colorAt(gauge, shade) }} />
          <span class="clipped">{role}</span>
          <span>{against}</span>
          <span class="gauge-second">
            <span class="clipped">
              {place} · {figure}
            </span>
            {outlier && <span>outlier</span>}
          </span>
        </button>
      ))}
    </section>
  );
}
