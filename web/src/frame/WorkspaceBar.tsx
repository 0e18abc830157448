import './workspaces.css';
import { effect, untracked } from '@preact/signals';
import type { JSX } from 'preact';
import type { LayoutPreset } from '../api/types';
import { commands, isEnabled } from '../commands';
import { CommandItem } from '../commands/CommandItem';
import { inspection, project } from '../context';
import { isReadOnly } from '../context/readOnly';
import { remove } from '../project/items';
import { showView } from '../shell/activeView';
import { activeLayout } from '../shell/layout';
import { chosenWorkspace, setLayout, type Workspace, workspace, workspaces } from '../shell/workspaces';
import { Icon, IconButton } from '../ui/Icon';
import { Menu, toggleMenu } from '../ui/Menu';
import { prompt } from '../widgets/Prompt';

const menuId = 'layout-menu';

/** A read-only server makes no morphs, though it may serve one. */
function isOffered({ id }: Workspace): boolean {
  return id !== 'morph' || !isReadOnly.value || Boolean(inspection.model.value?.morph);
}

function enter({ id, focus, view, greetings = [] }: Workspace): void {
  chosenWorkspace.value = id;
  if (view) {
    showView(view);
  }
  if (activeLayout.value?.visible.value.has(focus)) {
    activeLayout.value.focus(focus);
  }
  greetings
    .flatMap((greeting) => commands.get(greeting) ?? [])
    .find(isEnabled)
    ?.run();
}

function enterNext(): void {
  const all = workspaces.all.value.filter(isOffered);
  const next = all[(all.indexOf(workspace.value) + 1) % all.length] ?? workspace.value;
  // A dialog would stop the user who is only passing through.
  enter({ ...next, greetings: [] });
}

function presets(): LayoutPreset[] {
  return project.content.value.presets?.filter((preset) => preset.workspace === workspace.value.id) ?? [];
}

/** A title that is taken replaces that preset. */
function savePreset(): void {
  const fields = { workspace: workspace.value.id, columns: activeLayout.value?.columns() };
  prompt({
    title: `Save this layout of ${workspace.value.title}`,
    label: 'Title',
    action: 'Save',
    submit: (title) => {
      const id = presets().find((preset) => preset.title === title)?.id ?? '';
      return project.edit({}, { presets: [{ id, title, ...fields }] });
    },
  });
}

const inWindow = { group: 'Window', enabled: () => inspection.model.value !== undefined };

commands.register(
  { id: 'workspace.next', title: 'Next workspace', key: 'W', run: enterNext, ...inWindow },
  { id: 'layout.save', title: 'Save the layout as a preset…', run: savePreset, ...inWindow },
);

effect(() => {
  const toWorkspaces = workspaces.all.value.map((each) => ({
    id: `workspace.enter.${each.id}`,
    title: `Go to the ${each.title} workspace`,
    run: () => enter(each),
    ...inWindow,
    enabled: () => inWindow.enabled() && isOffered(each),
  }));
  return untracked(() => commands.register(...toWorkspaces));
});

function PresetItem({ preset }: { preset: LayoutPreset }): JSX.Element {
  const apply = (): void => {
    toggleMenu(menuId);
    setLayout(preset.workspace, [...(preset.columns ?? [])]);
  };
  return (
    <div class="bar-group">
      <button type="button" class="item" data-item onClick={apply}>
        <Icon name="layout" />
        <span class="clipped spacer">{preset.title}</span>
      </button>
      {!isReadOnly.value && (
        <IconButton
          icon="delete"
          label={`Delete ${preset.title}`}
          onClick={() => remove({ presets: [preset] }, 'the preset')}
        />
      )}
    </div>
  );
}

/** The workspaces, and the layouts that the user has saved for the present one. */
export function WorkspaceBar(): JSX.Element | null {
  if (!inspection.model.value) {
    return null;
  }
  return (
    <nav class="workspaces" aria-label="Workspaces">
      {workspaces.all.value.filter(isOffered).map((each) => (
        <button
          type="button"
          key={each.id}
          class="workspace-tab"
          aria-pressed={each === workspace.value}
          data-tip={each.purpose}
          onClick={() => enter(each)}
        >
          {each.title}
        </button>
      ))}
      <Menu id={menuId} label="Layouts" tip="Layouts" face={<Icon name="layout" />}>
        {presets().length > 0 && <h2 class="heading">Presets of {workspace.value.title}</h2>}
        {presets().map((preset) => (
          <PresetItem key={preset.id} preset={preset} />
        ))}
        {presets().length > 0 && <hr />}
        <CommandItem id="layout.save" menu={menuId} />
        <CommandItem id="layout.reset" menu={menuId} />
      </Menu>
    </nav>
  );
}
