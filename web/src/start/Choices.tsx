import type { JSX } from 'preact';
import type { Choice } from '../api/types';
import { inspection } from '../context';
import { stepFocus } from '../ui/stepping';

/** Models that open at a click. */
export function Choices({
  title,
  choices,
  none,
}: {
  title: string;
  choices: readonly Choice[];
  none?: string;
}): JSX.Element {
  return (
    <section aria-label={title} onKeyDown={stepFocus}>
      <h2 class="heading">{title}</h2>
      {choices.map(({ ref, label, detail }) => (
        <button
          type="button"
          key={ref}
          class="start-choice"
          data-item
          data-tip={ref}
          onClick={() => inspection.open(ref)}
        >
          <span class="clipped">{label}</span>
          <span class="clipped faint">{detail}</span>
        </button>
      ))}
      {choices.length === 0 && <p class="faint">{none}</p>}
    </section>
  );
}
