import type { JSX } from 'preact';
import { commands, runCommand } from '../../commands';
import { CommandItem } from '../../commands/CommandItem';
import { keyLabel } from '../../commands/keys';
import { Icon } from '../../ui/Icon';
import { Menu } from '../../ui/Menu';
import { isShown, OVERLAYS } from './overlays/settings';
import { activeToolkit } from './tools/toolkit';

const GO_MENU = 'heatmap-go';
const SEARCHES = ['goTo', 'goToLargest', 'goToNextLargest', 'goToNonFinite'];

function OverlayItem({ id, label, explanation }: (typeof OVERLAYS)[number]): JSX.Element {
  const command = `heatmap.overlay.${id}`;
  const key = commands.get(command)?.key;
  return (
    <label class="item" data-tip={explanation}>
      <input type="checkbox" data-item checked={isShown(id)} onChange={() => runCommand(command)} />
      <span class="spacer">{label}</span>
      {key && <kbd>{keyLabel(key)}</kbd>}
    </label>
  );
}

function Face({ label }: { label: string }): JSX.Element {
  return (
    <>
      {label}
      <Icon name="open" />
    </>
  );
}

/** The toolbar's menus of overlays and of places to go to. They are there while a plot is. */
export function Tools(): JSX.Element | null {
  if (!activeToolkit.value) {
    return null;
  }
  return (
    <div class="heatmap-menus">
      <Menu id="heatmap-overlays" label="Overlays" face={<Face label="Overlays" />}>
        {OVERLAYS.map((overlay) => (
          <OverlayItem key={overlay.id} {...overlay} />
        ))}
        <CommandItem id="heatmap.clearProbes" menu="heatmap-overlays" />
      </Menu>
      <Menu id={GO_MENU} label="Go to" face={<Face label="Go to" />}>
        {SEARCHES.map((id) => (
          <CommandItem key={id} id={`heatmap.${id}`} menu={GO_MENU} />
        ))}
      </Menu>
    </div>
  );
}
