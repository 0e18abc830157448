import type { ComponentChildren, JSX } from 'preact';
import { readableRef } from '../api/reference';
import type { ModelLink, ModelSource, ProjectModel, Spot } from '../api/types';
import { CommandButton } from '../commands/CommandButton';
import { inspection, project } from '../context';
import { isReadOnly } from '../context/readOnly';
import { describeSpot } from '../context/spot';
import { shortCommit } from '../history/revisions';
import type { Panel } from '../shell/panels';
import { IconButton } from '../ui/Icon';
import { Section } from '../ui/Section';
import { stepFocus } from '../ui/stepping';
import { Entry, NoteEntry } from './Entry';
import { remove, renameBookmark } from './items';
import { LinkActions } from './Notices';

/** Where an item points: the model if it is not the one shown, the node, and whether either is lost. */
function Where({ item, spot }: { item: string; spot: Spot }): JSX.Element {
  const link = project.linkOf(spot);
  const model = project.content.value.models?.find((each) => each.id === spot.model);
  const isElsewhere = !link?.open || link.open !== inspection.model.value?.id;
  return (
    <span class="kept-where faint" data-tip={describeSpot(spot)}>
      {isElsewhere && model && <span class="mark clipped">{model.label}</span>}
      <span class="mono clipped">{describeSpot(spot)}</span>
      {(!link || link.state === 'missing') && <span class="mark warning">model missing</span>}
      {project.state.value?.addresses[item] === '' && <span class="mark warning">not found</span>}
    </span>
  );
}

function List({ none, children }: { none: ComponentChildren; children: JSX.Element[] }): JSX.Element {
  if (children.length > 0) {
    return <ul class="kept-list">{children}</ul>;
  }
  return <p class="faint">{isReadOnly.value ? 'None. A read-only server keeps no new ones.' : none}</p>;
}

/** The bookmarks and the notes. */
export function ProjectLists(): JSX.Element {
  const { bookmarks = [], notes = [] } = project.content.value;
  return (
    <>
      <Section title="Bookmarks" aside={<CommandButton id="bookmark.add" icon="bookmark" />}>
        <List
          none={
            <>
              <kbd>B</kbd> keeps the whole view, camera included.
            </>
          }
        >
          {bookmarks.map((bookmark) => (
            <Entry
              key={bookmark.id}
              onChoose={() => inspection.visit(bookmark.view, true)}
              change={{ label: 'Rename', run: () => renameBookmark(bookmark) }}
              onDelete={() => remove({ bookmarks: [bookmark] }, 'the bookmark')}
            >
              <span class="clipped">{bookmark.title}</span>
              <Where item={`bookmarks/${bookmark.id}`} spot={bookmark.view} />
            </Entry>
          ))}
        </List>
      </Section>
      <Section title="All notes" aside={<CommandButton id="note.add" icon="note" />}>
        <List
          none={
            <>
              <kbd>N</kbd> adds one to the selected node or value.
            </>
          }
        >
          {notes.map((note) => (
            <NoteEntry key={note.id} note={note}>
              <Where item={`notes/${note.id}`} spot={note.on} />
            </NoteEntry>
          ))}
        </List>
      </Section>
    </>
  );
}

function isUsed({ id }: ProjectModel): boolean {
  const { bookmarks = [], notes = [], pins = [] } = project.content.value;
  return [...bookmarks.map(({ view }) => view), ...[...notes, ...pins].map(({ on }) => on)].some(
    (spot) => spot.model === id,
  );
}

function ModelLine({ model, link }: { model: ProjectModel; link: ModelLink }): JSX.Element {
  return (
    <li class="kept">
      <button
        type="button"
        class="kept-body"
        data-item
        data-tip={link.ref}
        onClick={() => inspection.visit({ model: model.id, address: '/' })}
      >
        <span class="kept-where">
          <span class="clipped">{model.label}</span>
          {link.problem && <span class="mark warning">{link.state}</span>}
        </span>
        <span class="mono clipped faint">
          {model.pair ? `${spell(model.pair.a)} .. ${spell(model.pair.b)}` : spell(model.sources)}
        </span>
      </button>
      {!link.open && !isUsed(model) && !isReadOnly.value && (
        <div class="kept-actions">
          <IconButton
            icon="delete"
            label="Delete"
            tip="Take it out of the project"
            onClick={() => remove({ models: [model] }, 'the link to the model')}
          />
        </div>
      )}
      {link.problem && (
        <footer>
          <LinkActions link={link} />
        </footer>
      )}
    </li>
  );
}

function ProjectPanel(): JSX.Element {
  const { models = [], pins = [] } = project.content.value;
  const links = project.state.value?.links ?? [];
  return (
    <div class="kept-panel" role="toolbar" aria-orientation="vertical" tabIndex={-1} data-focus onKeyDown={stepFocus}>
      <ProjectLists />
      <Section title="Pins" aside={<CommandButton id="pin" icon="pin" />}>
        <List
          none={
            <>
              <kbd>K</kbd> keeps the selected node in the Inspector.
            </>
          }
        >
          {pins.map((pin) => (
            <Entry
              key={pin.id}
              onChoose={() => inspection.visit(pin.on)}
              onDelete={() => remove({ pins: [pin] }, 'the pin')}
            >
              <Where item={`pins/${pin.id}`} spot={pin.on} />
            </Entry>
          ))}
        </List>
      </Section>
      <Section title="Sources">
        <List none="The open models join the project when it is saved.">
          {links.flatMap((link) => {
            const model = models.find(({ id }) => id === link.model);
            return model ? [<ModelLine key={model.id} model={model} link={link} />] : [];
          })}
        </List>
      </Section>
    </div>
  );
}

export const projectPanel: Panel = {
  id: 'project',
  title: 'Project',
  side: 'left',
  key: 'Shift+B',
  badge: () => project.state.value?.links.filter(({ problem }) => problem).length ?? 0,
  Component: ProjectPanel,
};

function spell(sources: ProjectModel['sources'] = []): string {
  return sources.map(spellSource).join(' + ');
}

function spellSource({ path, hub, url, git, lob, commit = '', demo, draft }: ModelSource): string {
  if (git ?? lob) {
    return `${git ? 'git' : 'lob'}:${git ?? lob}@${shortCommit(commit)}`;
  }
  return path ?? hub ?? url ?? (demo ? `demo:${demo}` : readableRef(draft ?? '?'));
}
