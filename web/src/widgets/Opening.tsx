import type { JSX } from 'preact';
import { readableRef } from '../api/reference';
import { inspection } from '../context';

/** Names the model that is being opened, if one is. */
export function Opening(): JSX.Element | null {
  const ref = inspection.opening.value;
  if (ref === undefined) {
    return null;
  }
  return (
    <div class="opening" role="status">
      <span class="spinner" />
      <span class="clipped">
        Reading the headers of <span class="mono">{readableRef(ref)}</span>
      </span>
      <button type="button" class="button" onClick={() => inspection.cancelOpening()}>
        Cancel
      </button>
    </div>
  );
}
