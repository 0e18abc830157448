// Adding, changing and removing the things that a project holds.
import { signal } from '@preact/signals';
import type { Bookmark, Note, ProjectContent, SavedQuery, Spot } from '../api/types';
import { inspection, project } from '../context';
import { attempt } from '../context/attempt';
import { describeSpot, spotOf } from '../context/spot';
import { Code } from '../query/Code';
import { prompt } from '../widgets/Prompt';

const undoTime = 8000;

/** What was last deleted, for as long as it can be brought back. */
export const removed = signal<{ items: ProjectContent; what: string } | undefined>(undefined);

/** Deletes items. What is their name in the offer to undo that, as in "the note". */
export function remove(items: ProjectContent, what: string): void {
  const offer = async (): Promise<void> => {
    await project.edit(items, {});
    removed.value = { items, what };
    setTimeout(() => {
      if (removed.value?.items === items) {
        removed.value = undefined;
      }
    }, undoTime);
  };
  attempt(offer());
}

export function undoRemoval(): void {
  attempt(project.edit({}, removed.value?.items ?? {}));
  removed.value = undefined;
}

/** The selection, with the settings of the views. */
export function presentView(): Spot | undefined {
  const detail = inspection.detail.value;
  const { cell, params } = inspection.place.value;
  const settings = Object.fromEntries(Object.entries(params).filter(([, value]) => value !== ''));
  return detail && { ...spotOf(detail, cell), settings };
}

function spotLine(spot: Spot) {
  return <span class="mono">{describeSpot(spot)}</span>;
}

export function addBookmark(): void {
  const view = presentView();
  const model = inspection.model.value;
  if (view && model) {
    prompt({
      title: 'Bookmark this view',
      about: 'It keeps the selection, the camera, the shading and the filter.',
      label: 'Title',
      value: view.address === model.root.address ? model.label : describeSpot(view),
      action: 'Add',
      submit: (title) => project.edit({}, { bookmarks: [{ id: '', title, view }] }, model.id),
    });
  }
}

export function renameBookmark(bookmark: Bookmark): void {
  prompt({
    title: 'Rename the bookmark',
    about: spotLine(bookmark.view),
    label: 'Title',
    value: bookmark.title,
    action: 'Rename',
    submit: (title) => project.edit({ bookmarks: [bookmark] }, { bookmarks: [{ ...bookmark, title }] }),
  });
}

export function addNote(): void {
  const detail = inspection.detail.value;
  const model = inspection.model.value;
  if (detail && model) {
    const { cell, params } = inspection.place.value;
    const marks = Object.entries(params).filter(([key, value]) => value !== '' && ['region', 'brush'].includes(key));
    const on = { ...spotOf(detail, cell), ...(marks.length > 0 && { settings: Object.fromEntries(marks) }) };
    prompt({
      title: 'Add a note',
      keptAs: 'note.new',
      about: spotLine(on),
      label: 'Note',
      kind: 'lines',
      action: 'Add',
      submit: (text) => project.edit({}, { notes: [{ id: '', on, text }] }, model.id),
    });
  }
}

export function editNote(note: Note): void {
  prompt({
    title: 'Edit the note',
    about: spotLine(note.on),
    label: 'Note',
    value: note.text,
    kind: 'lines',
    action: 'Keep',
    submit: (text) => project.edit({ notes: [note] }, { notes: [{ ...note, text }] }),
  });
}

/** Asks for a title, and keeps the query in the project. */
export function saveQuery(text: string): void {
  prompt({
    title: 'Save the query',
    about: <Code text={text} />,
    label: 'Title',
    action: 'Save',
    submit: (title) => project.edit({}, { queries: [{ id: '', title, text }] }),
  });
}

export function renameQuery(query: SavedQuery): void {
  prompt({
    title: 'Rename the query',
    about: <Code text={query.text} />,
    label: 'Title',
    value: query.title,
    action: 'Rename',
    submit: (title) => project.edit({ queries: [query] }, { queries: [{ ...query, title }] }),
  });
}

export function editQuery(query: SavedQuery): void {
  prompt({
    title: 'Edit the query',
    about: query.title,
    label: 'Query',
    value: query.text,
    kind: 'code',
    action: 'Keep',
    submit: (text) => project.edit({ queries: [query] }, { queries: [{ ...query, text }] }),
  });
}
