import { computed, effect, signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import type { ModelLink, Problem } from '../api/types';
import { project } from '../context';
import { isReadOnly } from '../context/readOnly';
import { DiffButton } from '../history/StaleNotes';
import { staleness } from '../history/staleness';
import { IconButton } from '../ui/Icon';
import { ProblemNote } from '../ui/states';
import { acceptChange, relink, saveAs } from './file';
import { removed, undoRemoval } from './items';

/** The notices that the user has closed, by their text. */
const dismissed = signal<readonly string[]>([]);

// What is amiss is said afresh when a project is opened, and at each merge.
const isMerged = computed(() => project.state.value?.merged);
effect(() => {
  if ([project.arrival.value, isMerged.value].some(Boolean)) {
    dismissed.value = [];
  }
});

const merged: Problem = {
  subject: '',
  cause: 'The project’s file was changed by another program.',
  cure: 'Its changes have joined your unsaved work. Where both changed the same text, both versions are kept.',
};

function Notice({ problem, children }: { problem: Problem; children?: ComponentChildren }): JSX.Element | null {
  const text = JSON.stringify([project.state.value?.path, problem]);
  const dismiss = (): void => {
    dismissed.value = [...dismissed.value, text];
  };
  return dismissed.value.includes(text) ? null : (
    <div class="project-notice">
      <ProblemNote problem={problem} />
      {children && <footer>{children}</footer>}
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  );
}

export function LinkActions({ link }: { link: ModelLink }): JSX.Element {
  return (
    <>
      <DiffButton note={staleness.value?.sources[link.model]} />
      {!isReadOnly.value && (
        <button type="button" class="button" onClick={() => relink(link)}>
          Relink…
        </button>
      )}
      {link.state === 'changed' && !isReadOnly.value && (
        <button type="button" class="button" onClick={() => acceptChange(link)}>
          Accept the change
        </button>
      )}
    </>
  );
}

function describe({ state, match }: ModelLink, { subject, cause, cure }: Problem): Problem {
  const advice = state === 'missing' ? 'What the project holds about it is kept.' : cure;
  return {
    subject,
    cause: `A model of the project ${state === 'missing' ? 'cannot be opened' : 'has changed'}: ${cause}`,
    cure: match ? `The recorded weights are at \`${match}\`` : advice,
  };
}

/** What is amiss with the project's file and its models. */
export function ProjectNotices(): JSX.Element {
  const state = project.state.value;
  return (
    <>
      {state?.problems.map((problem) => (
        <Notice key={problem.subject} problem={problem}>
          {!isReadOnly.value && (
            <button type="button" class="button" onClick={saveAs}>
              Save as…
            </button>
          )}
        </Notice>
      ))}
      {state?.merged && <Notice problem={merged} />}
      {state?.links.map(
        (link) =>
          link.problem && (
            <Notice key={link.model} problem={describe(link, link.problem)}>
              <LinkActions link={link} />
            </Notice>
          ),
      )}
      {removed.value && (
        <div class="opening" role="status">
          Deleted {removed.value.what}
          <button type="button" class="button" onClick={undoRemoval}>
            Undo
          </button>
        </div>
      )}
    </>
  );
}
