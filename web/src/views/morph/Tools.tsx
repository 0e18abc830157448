// The tools that change a morph. Their commands are offered only while this view is on the screen.
import { type Signal, signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { problemOf } from '../../api/client';
import type { LineageMap } from '../../api/types';
import { describeCommand, runCommand } from '../../commands';
import { CommandItem } from '../../commands/CommandItem';
import { useOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { isReadOnly } from '../../context/readOnly';
import { activeStage } from '../../space/active';
import { tool } from '../../space/tools/tool';
import { Menu } from '../../ui/Menu';
import { isRestacked } from './beads';
import { takeDrags } from './drag';
import { EditCard } from './EditCard';
import { EDIT_TOOLS, type EditTool, isInterpolating, offers } from './settings';
import type { WiresLayer } from './wires';

const MENU = 'morph-edit';
const HINT = 'Drag a bead towards a rail. A bead in the selection takes all of it along.';
const RESTACKED =
  'These layers are restacked, so a parent has another layer in their place. Merge first, and then stack.';

/** The edit whose card is open. */
const editing: Signal<EditTool | undefined> = signal(undefined);

function putDown(): void {
  isInterpolating.value = isInterpolating.peek() && editing.peek() !== undefined;
  editing.value = undefined;
}

function toggleInterpolating(): void {
  tool.value = 'pick';
  isInterpolating.value = !isInterpolating.peek();
}

function EditOffer({ of }: { of: EditTool }): null {
  useOffer(of.offer, () => (editing.value = of));
  return null;
}

function useDrags(wires: WiresLayer, isHeld: boolean): void {
  const stage = activeStage.value;
  useLayoutEffect(() => {
    const layout = () => wires.shown.peek()?.layout;
    const failed = (error: unknown) => (inspection.problem.value = problemOf(error));
    return stage && isHeld ? takeDrags({ stage, layout, pulling: wires.pulling, failed }) : undefined;
  }, [stage, isHeld]);
}

export function ToolButtons({ map, wires }: { map: LineageMap; wires: WiresLayer }): JSX.Element | null {
  const isAligned = !isRestacked(map);
  const isHeld = isAligned && isInterpolating.value && tool.value === 'pick';
  useDrags(wires, isHeld);
  useOffer(offers.interpolate, isAligned ? toggleInterpolating : undefined);
  useOffer(offers.putDown, isHeld || editing.value ? putDown : undefined);
  useLayoutEffect(() => {
    return () => {
      isInterpolating.value = false;
      editing.value = undefined;
    };
  }, []);

  const usable = EDIT_TOOLS.filter(({ choosesParent }) => isAligned || !choosesParent);
  return isReadOnly.value ? null : (
    <div class="tool-menus lineage-tools">
      <button
        type="button"
        class="button"
        aria-pressed={isHeld}
        aria-disabled={!isAligned}
        data-tip={isAligned ? `${describeCommand('morphView.interpolate')}\n${HINT}` : RESTACKED}
        onClick={() => runCommand('morphView.interpolate')}
      >
        Interpolate
      </button>
      {usable.map((each) => (
        <EditOffer key={each.id} of={each} />
      ))}
      <Menu id={MENU} label="Edit">
        {usable.map(({ id }) => (
          <CommandItem key={id} id={`morphView.${id}`} menu={MENU} />
        ))}
      </Menu>
    </div>
  );
}

export function OpenEdit({ parents }: { parents: readonly string[] }): JSX.Element | null {
  const open = editing.value;
  return open ? <EditCard key={open.id} tool={open} parents={parents} onClose={putDown} /> : null;
}
