import './attention.css';
import type { JSX } from 'preact';
import type { Scalar } from '../../api/types';
import { visibleToken } from '../../runtime/tokens';

/** The tokens of a captured value, one to a line. */
export function Positions({ scalar }: { scalar: Scalar }): JSX.Element {
  return (
    <>
      {scalar.positions?.map(({ axis, number, text, padding }) => (
        <p key={axis} class="attention-position">
          <span class="muted">
            {axis} {number}
          </span>
          <bdi class="mono">{visibleToken(text)}</bdi>
          {padding && <span class="muted">padding</span>}
        </p>
      ))}
    </>
  );
}
