import type { JSX } from 'preact';
import { CommandItem } from '../commands/CommandItem';
import { project } from '../context';
import { isReadOnly } from '../context/readOnly';
import { Breakable } from '../ui/Facts';
import { Icon } from '../ui/Icon';
import { Menu } from '../ui/Menu';
import { justSaved } from './file';

const menuId = 'project-menu';

/** Names the project, says whether it has unsaved work, and offers to save it. */
export function ProjectMenu(): JSX.Element | null {
  const state = project.state.value;
  if (!state || (isReadOnly.value && !state.path)) {
    return null;
  }
  const face = (
    <>
      <Icon name="project" />
      <span class={state.path ? 'clipped' : 'clipped muted'}>{state.title}</span>
      {state.unsaved && <span class="mark warning">unsaved</span>}
      {!state.unsaved && justSaved.value && <span class="mark muted">saved</span>}
    </>
  );
  return (
    <Menu id={menuId} label="Project" tip={state.path || 'The project has no file yet'} face={face}>
      {state.path && (
        <p class="menu-remark mono muted">
          <Breakable text={state.path} />
        </p>
      )}
      {state.unsaved && <p class="menu-remark faint">Unsaved work is kept in a draft, which outlasts a crash.</p>}
      {(state.path || state.unsaved) && !isReadOnly.value && <hr />}
      {['project.save', 'project.saveAs', 'project.discard', 'project.close'].map((id) => (
        <CommandItem key={id} id={id} menu={menuId} />
      ))}
    </Menu>
  );
}
