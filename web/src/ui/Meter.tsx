import type { JSX } from 'preact';

/** A bar filled to a share of one. The number that it draws always stands beside it in words. */
export function Meter({ share }: { share: number }): JSX.Element {
  return (
    <span class="meter" aria-hidden="true">
      {share > 0 && <span style={{ width: `${Math.min(share, 1) * 100}%` }} />}
    </span>
  );
}
