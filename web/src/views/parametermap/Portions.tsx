import type { JSX } from 'preact';
import type { Portion } from '../../api/types';
import { blockTint } from '../../space/look';
import { formatShare } from '../../ui/format';

/** The legend of the blocks' tints. */
export function BlockKey({ blocks }: { blocks: Portion[] }): JSX.Element {
  return (
    <div class="gauge-blocks">
      {blocks.map(({ label, block, amount, share }) => (
        <span key={label} data-tip={amount}>
          <span class="gauge-swatch" style={{ background: blockTint(block) }} />
          {label} <span class="muted">{formatShare(share)}</span>
        </span>
      ))}
    </div>
  );
}

interface PortionsProps {
  title: string;
  groups: Portion[];
  isTinted: boolean;
  selected: string;
  onChoose: (group: Portion) => void;
}

/** The top of the map as a list, the largest first. */
export function Portions({ title, groups, isTinted, selected, onChoose }: PortionsProps): JSX.Element {
  const largest = Math.max(...groups.map(({ share }) => share));
  return (
    <section class="gauge-list" aria-label="Shares">
      <h3>{title}</h3>
      {groups.map((group, place) => (
        <button
          key={place}
          type="button"
          disabled={!group.address && !group.members}
          aria-pressed={group.address === selected}
          onClick={() => onChoose(group)}
        >
          {isTinted ? <span class="gauge-swatch" style={{ background: blockTint(group.block) }} /> : <span />}
          <span class="clipped">{group.label}</span>
          <span>{formatShare(group.share)}</span>
          <span class="gauge-second">
            <span class="gauge-bar">
              <span style={{ width: `${(100 * group.share) / largest}%` }} />
            </span>
            <span class="gauge-amount">{group.amount}</span>
          </span>
        </button>
      ))}
    </section>
  );
}
