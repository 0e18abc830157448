import type { JSX } from 'preact';
import { CommandItem } from '../../commands/CommandItem';
import { Menu } from '../../ui/Menu';
import { OverlayItem } from '../../widgets/OverlayItem';
import { isShown, OVERLAYS } from './overlays/settings';
import { activeToolkit } from './tools/toolkit';

const GO_MENU = 'heatmap-go';
const SEARCHES = ['goTo', 'goToLargest', 'goToNextLargest', 'goToNonFinite'];

/** The toolbar's menus of overlays and of places to go to. They are there while a plot is. */
export function Tools(): JSX.Element | null {
  if (!activeToolkit.value) {
    return null;
  }
  return (
    <div class="tool-menus">
      <Menu id="heatmap-overlays" label="Overlays">
        {OVERLAYS.map(({ id, ...overlay }) => (
          <OverlayItem key={id} command={`heatmap.overlay.${id}`} isShown={isShown(id)} {...overlay} />
        ))}
        <CommandItem id="heatmap.clearProbes" menu="heatmap-overlays" />
      </Menu>
      <Menu id={GO_MENU} label="Go to">
        {SEARCHES.map((id) => (
          <CommandItem key={id} id={`heatmap.${id}`} menu={GO_MENU} />
        ))}
      </Menu>
    </div>
  );
}
