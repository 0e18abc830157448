import type { JSX } from 'preact';
import type { ProjectContent } from '../api/types';
import { project } from '../context';
import { formatCount, formatPlural } from '../ui/format';
import { resume } from './file';
import { ProjectNotices } from './Notices';
import { ProjectLists } from './ProjectPanel';

function summarise({ models = [], bookmarks = [], notes = [], queries = [] }: ProjectContent): string {
  const parts = [
    ...models.map(({ label }) => label),
    bookmarks.length > 0 && formatPlural(bookmarks.length, 'bookmark'),
    notes.length > 0 && formatPlural(notes.length, 'note'),
    queries.length > 0 && `${formatCount(queries.length)} ${queries.length === 1 ? 'query' : 'queries'}`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** On the start page, the way back into the project. If none of its models opens, what it holds is shown here. */
export function ProjectCard(): JSX.Element | null {
  const state = project.state.value;
  if (!state || !(state.path || state.unsaved || state.problems.length > 0)) {
    return null;
  }
  const isStranded = state.links.length > 0 && state.links.every((link) => link.state === 'missing');
  return (
    <section class="project-card" aria-label="Open project">
      <h2 class="heading">Project</h2>
      <button type="button" class="start-choice" data-tip={state.path || undefined} onClick={resume}>
        <span class="clipped">
          Resume {state.title} {state.unsaved && <span class="mark warning">unsaved</span>}
        </span>
        <span class="clipped faint">{summarise(state.content)}</span>
      </button>
      <ProjectNotices />
      {isStranded && <ProjectLists />}
    </section>
  );
}
