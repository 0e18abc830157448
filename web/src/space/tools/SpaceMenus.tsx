import type { JSX } from 'preact';
import { useAnswer } from '../../api/answer';
import { SetApi } from '../../api/set';
import { CommandItem } from '../../commands/CommandItem';
import { inspection } from '../../context';
import { formatCount } from '../../ui/format';
import { Menu, toggleMenu } from '../../ui/Menu';
import { ProblemNote } from '../../ui/states';
import { OverlayItem } from '../../widgets/OverlayItem';
import { changeFor } from './choose';
import { isShown, OVERLAYS } from './overlays';

const SELECT_MENU = 'space-select';
const OVERLAY_MENU = 'space-overlays';
const SELECTING = ['layers', 'experts', 'block', 'dtype', 'shape', 'matches', 'invert', 'active'];
const HIDING = ['isolate', 'hide', 'unhide'];

/** The kinds of block and the dtypes that the model has. */
function Kinds(): JSX.Element {
  const id = inspection.model.value?.id ?? '';
  const { value = [], problem } = useAnswer([id], (signal) => new SetApi(id).kinds(signal));
  const select = (filter: string, event: MouseEvent): void => {
    toggleMenu(SELECT_MENU);
    void inspection.sets.select(changeFor(event), filter);
  };
  return (
    <>
      <h3 class="heading">Select by type</h3>
      {problem && <ProblemNote problem={problem} />}
      {value.map(({ label, filter, tensors }) => (
        <button type="button" key={filter} class="item" data-item onClick={(event) => select(filter, event)}>
          <span class="spacer">{label}</span>
          <span class="faint number">{formatCount(tensors)}</span>
        </button>
      ))}
    </>
  );
}

export function SpaceMenus(): JSX.Element {
  return (
    <div class="tool-menus">
      <Menu id={SELECT_MENU} label="Select">
        {[...SELECTING.map((id) => `select.${id}`), ...HIDING.map((id) => `space.${id}`)].map((id) => (
          <CommandItem key={id} id={id} menu={SELECT_MENU} />
        ))}
        <Kinds />
      </Menu>
      <Menu id={OVERLAY_MENU} label="Overlays">
        {OVERLAYS.map(({ id, ...overlay }) => (
          <OverlayItem key={id} command={`space.overlay.${id}`} isShown={isShown(id)} {...overlay} />
        ))}
        <CommandItem id="space.clearProbes" menu={OVERLAY_MENU} />
      </Menu>
    </div>
  );
}
