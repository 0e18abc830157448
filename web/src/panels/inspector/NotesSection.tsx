import type { JSX } from 'preact';
import { project } from '../../context';
import { describeWithin } from '../../context/spot';
import type { Subject } from '../../context/subject';
import { NoteEntry } from '../../project/Entry';
import { Section } from '../../ui/Section';

/** The notes on the selected node and on its values, if there are any. */
export function NotesSection({ model, detail }: Subject): JSX.Element | null {
  const addresses = project.state.value?.addresses ?? {};
  const notes = project.content.value.notes?.filter(
    ({ id, on }) => addresses[`notes/${id}`] === detail.node.address && project.linkOf(on)?.open === model.id,
  );
  if (!notes?.length) {
    return null;
  }
  return (
    <Section title="Notes">
      <ul class="kept-list">
        {notes.map((note) => (
          <NoteEntry key={note.id} note={note}>
            {describeWithin(note.on) && <span class="mono faint">at {describeWithin(note.on)}</span>}
          </NoteEntry>
        ))}
      </ul>
    </Section>
  );
}
