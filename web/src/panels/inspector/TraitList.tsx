import type { JSX } from 'preact';
import type { Trait } from './storage';

export function TraitList({ traits }: { traits: readonly Trait[] }): JSX.Element | null {
  if (traits.length === 0) {
    return null;
  }
  return (
    <div class="figures" data-tips-beside>
      <h3 class="heading">Stored</h3>
      <dl>
        {traits.map(({ label, text, explanation }) => (
          <div key={label} data-tip-title={label} data-tip={explanation}>
            <dt>{label}</dt>
            <dd class="number">{text}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
