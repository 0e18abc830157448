import type { JSX } from 'preact';
import { commands, describeCommand, runCommand } from '../commands';
import { CommandButton } from '../commands/CommandButton';
import { inspection } from '../context';
import { isReadOnly } from '../context/readOnly';
import { StaleMark } from '../history/StaleNotes';
import { ProjectMenu } from '../project/ProjectMenu';
import { activeLayout } from '../shell/layout';
import { Icon, IconButton } from '../ui/Icon';
import { toggleTheme } from '../ui/theme';
import { Jobs } from './Jobs';
import { ModelMenu } from './ModelMenu';
import { WorkspaceBar } from './WorkspaceBar';

commands.register({
  id: 'theme',
  title: 'Switch between dark and light',
  group: 'Window',
  key: 'Shift+T',
  run: toggleTheme,
});

const readOnlyTip =
  'A team shares this server. It opens only its own models, and keeps no notes, mappings or morphs.\n' +
  'The page’s address holds your view.';

const sides = ['left', 'below', 'right'] as const;

function PanelSwitches(): JSX.Element | undefined {
  const layout = activeLayout.value;
  return (
    layout && (
      <div class="bar-group">
        {sides
          .flatMap((side) => layout.frontOf(side) ?? [])
          .map(({ id, title, side, key }) => (
            <IconButton
              key={side}
              icon={side}
              label={`Show or hide ${title}`}
              tip={`Show or hide ${title} (${key})`}
              pressed={layout.visible.value.has(id)}
              onClick={() => layout.toggle(id)}
            />
          ))}
      </div>
    )
  );
}

export function TopBar(): JSX.Element {
  return (
    <header class="top-bar">
      <div class="bar-side">
        <button
          type="button"
          class="icon-button"
          data-tip={describeCommand('model.open')}
          onClick={() => runCommand('model.open')}
        >
          <img src="assets/icon.svg" alt="Start page" width={16} height={16} />
        </button>
        <ModelMenu />
        <StaleMark />
        <WorkspaceBar />
      </div>
      <div class="bar-group">
        <CommandButton id="go.back" icon="back" />
        <CommandButton id="go.forward" icon="forward" />
        <button type="button" class="field search-button" onClick={() => runCommand('search')}>
          <Icon name="search" />
          <span class="clipped spacer">
            {inspection.model.value ? 'Search tensors and commands' : 'Search commands'}
          </span>
          <kbd>Ctrl+P</kbd>
        </button>
      </div>
      <div class="bar-side end">
        <Jobs />
        {isReadOnly.value && (
          <span class="mark muted" data-tip={readOnlyTip}>
            read-only
          </span>
        )}
        <ProjectMenu />
        <PanelSwitches />
        <div class="bar-group">
          <CommandButton id="theme" icon="theme" />
          <CommandButton id="keys" icon="keys" />
        </div>
      </div>
    </header>
  );
}
