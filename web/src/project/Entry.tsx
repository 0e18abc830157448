import './project.css';
import type { ComponentChildren, JSX } from 'preact';
import type { Note } from '../api/types';
import { keyName } from '../commands/keys';
import { inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { NoteStaleness } from '../history/StaleNotes';
import { IconButton } from '../ui/Icon';
import { editNote, remove } from './items';

interface EntryProps {
  children: ComponentChildren;
  onChoose: () => void;
  /** Renaming or editing, which F2 does too. */
  change?: { label: string; run: () => void };
  onDelete: () => void;
  /** More buttons, before those two. */
  actions?: ComponentChildren;
  /** Stands under the line, and may hold buttons of its own. */
  below?: ComponentChildren;
}

/** One thing that a project holds, as a line of a list. */
export function Entry({ children, onChoose, change, onDelete, actions, below }: EntryProps): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const byKey: Record<string, (() => void) | undefined> = { F2: change?.run, Delete: onDelete };
    const run = byKey[keyName(event)];
    if (run && !isReadOnly.value) {
      event.preventDefault();
      run();
    }
  };
  return (
    <li class="kept">
      <button type="button" class="kept-body" data-item onClick={onChoose} onKeyDown={onKeyDown}>
        {children}
      </button>
      <div class="kept-actions">
        {actions}
        {change && !isReadOnly.value && (
          <IconButton icon="edit" label={change.label} tip={`${change.label} (F2)`} onClick={change.run} />
        )}
        {!isReadOnly.value && <IconButton icon="delete" label="Delete" onClick={onDelete} />}
      </div>
      {below}
    </li>
  );
}

/** A note, over whatever says where it is. */
export function NoteEntry({ note, children }: { note: Note; children: ComponentChildren }): JSX.Element {
  return (
    <Entry
      onChoose={() => inspection.visit(note.on)}
      change={{ label: 'Edit', run: () => editNote(note) }}
      onDelete={() => remove({ notes: [note] }, 'the note')}
      below={<NoteStaleness id={note.id} />}
    >
      <span class="note-text">{note.text}</span>
      {children}
    </Entry>
  );
}
