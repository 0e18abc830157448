import './history.css';
import type { JSX } from 'preact';
import type { Revision } from '../api/types';
import { shortCommit } from './revisions';

/** What choosing a revision compares. */
export function describeChoice({ a, b, ref }: Revision): string {
  if (!b) {
    return 'This is the pinned commit.';
  }
  if (!a) {
    return 'Compare this pull request with its base';
  }
  return a === ref ? 'Compare: from this revision to the model' : 'Compare: from the model to this revision';
}

/** The content of a revision's row. */
export function RevisionLine({ revision }: { revision: Revision }): JSX.Element {
  const { kind, title, commit, author, date, b } = revision;
  return (
    <>
      <span class="mono muted">{shortCommit(commit)}</span>
      <span class="clipped">{kind === 'base' ? `Its base: ${title}` : title || 'No title'}</span>
      {!b && <span class="mark revision-pin">pinned</span>}
      <span class="spacer" />
      <span class="faint">{kind === 'commit' ? [author, date].filter(Boolean).join(', ') : kind}</span>
    </>
  );
}
