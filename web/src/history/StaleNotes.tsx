import './history.css';
import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import type { StaleNote } from '../api/types';
import { runCommand } from '../commands';
import { inspection } from '../context';
import { formatSentence } from '../ui/format';
import { IconButton } from '../ui/Icon';
import { ProblemNote } from '../ui/states';
import { historyDialog } from './revisions';
import { staleNotes, staleness } from './staleness';

/** The comparisons of the notices that the user has closed. A branch that moves again gives another. */
const dismissed = signal<readonly string[]>([]);

const changedFiles = {
  subject: '',
  cause: 'The model’s files have changed on the disk.',
  cure: 'What you see is their old content.',
};

const wrongIndex = {
  subject: '',
  cause: 'The index that came with the model is of other values than its weights hold.',
  cure: 'Reload for the true figures, and delete that .tmindex file or write it again.',
};

function open(ref: string): void {
  historyDialog.value = undefined;
  void inspection.open(ref);
}

/** Offers the diff from the pinned state to the new one, if anything keeps the former. */
export function DiffButton({ note, primary }: { note?: StaleNote | undefined; primary?: boolean }): JSX.Element | null {
  return note?.diff ? (
    <button type="button" class={primary ? 'button primary' : 'button'} onClick={() => open(note.diff)}>
      Show what changed
    </button>
  ) : null;
}

/** A stale-note of a model, with what can be done about it. */
export function StaleCard({ note, onDismiss }: { note: StaleNote; onDismiss?: () => void }): JSX.Element {
  return (
    <div class="project-notice">
      <ProblemNote problem={note.problem} />
      <footer>
        <DiffButton note={note} primary={!note.sameWeights} />
        {note.kind === 'moved' && note.new && (
          <button type="button" class="button" onClick={() => open(note.new)}>
            Open the new state
          </button>
        )}
      </footer>
      {onDismiss && <IconButton icon="close" label="Dismiss" onClick={onDismiss} />}
    </div>
  );
}

/** What floats over a model whose files have changed, or whose branch has left its pin. */
export function StaleNotices(): JSX.Element {
  const notes = staleNotes.value;
  const moves = notes.filter(({ kind, diff }) => kind === 'moved' && !dismissed.value.includes(diff));
  const dismiss = (note: StaleNote): void => {
    dismissed.value = [...dismissed.value, note.diff];
  };
  return (
    <>
      {inspection.status.value?.stale && (
        <div class="notice-with-action">
          <ProblemNote problem={inspection.status.value.index === 'refuted' ? wrongIndex : changedFiles} />
          <DiffButton note={notes.find(({ kind }) => kind === 'changed')} />
          <button type="button" class="button primary" onClick={() => inspection.reopen()}>
            Reload
          </button>
        </div>
      )}
      {moves.map((note) => (
        <StaleCard key={note.diff} note={note} onDismiss={() => dismiss(note)} />
      ))}
    </>
  );
}

function tipOf({ problem }: StaleNote): string {
  return [problem.cause, problem.cure].filter(Boolean).map(formatSentence).join(' ');
}

/** Stands beside the model's name for as long as it has a stale-note. */
export function StaleMark(): JSX.Element | undefined {
  const notes = staleNotes.value;
  return notes.length === 0 ? undefined : (
    <button
      type="button"
      class={notes.every(({ sameWeights }) => sameWeights) ? 'mark faint' : 'mark warning'}
      data-tip={notes.map(tipOf).join('\n')}
      onClick={() => runCommand('history.show')}
    >
      stale
    </button>
  );
}

/** Stands under a note of the project that is not about the newest weights. */
export function NoteStaleness({ id }: { id: string }): JSX.Element | undefined {
  const note = staleness.value?.notes[id];
  return (
    note && (
      <div class="note-stale">
        <p>
          <span class="mark warning">stale</span> {tipOf(note)}
        </p>
        <DiffButton note={note} />
      </div>
    )
  );
}
