import type { JSX } from 'preact';

const TIP =
  'Each scheme sees the weights alone. Methods that use sample text, such as GPTQ, AWQ or an importance matrix, ' +
  'harm a model less, and an error in the weights is not a loss in accuracy.';

/** Stands beside every result of a what-if scheme. */
export function Uncalibrated(): JSX.Element {
  return (
    <span class="mark warning" data-tip={TIP}>
      uncalibrated
    </span>
  );
}
