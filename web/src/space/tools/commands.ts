import '../../commands/selection';
import { type Command, commands } from '../../commands';
import { inspection } from '../../context';
import { activeView } from '../../shell/activeView';
import { clearMeasurement, clearProbes, ends, probes } from './marks';
import { OVERLAYS, toggleOverlay } from './overlays';
import { TOOLS, tool } from './tool';

const { sets } = inspection;

function hasSelection(): boolean {
  return sets.selected.value !== undefined;
}

function putToolDown(): void {
  clearMeasurement();
  tool.value = 'pick';
}

const actions: Omit<Command, 'group'>[] = [
  ...TOOLS.map(({ id, title, key }) => ({
    id: `tool.${id}`,
    title,
    key,
    run: () => {
      tool.value = id;
    },
  })),
  {
    id: 'putToolDown',
    title: 'Put the tool down',
    key: 'Escape',
    enabled: () => tool.value !== 'pick' || ends.value.length > 0,
    run: putToolDown,
  },
  { id: 'clearProbes', title: 'Remove all probes', enabled: () => probes.value.length > 0, run: clearProbes },
  {
    id: 'isolate',
    title: 'Isolate the selection, or stop isolating',
    key: '/',
    enabled: () => hasSelection() || sets.isolated.value !== undefined,
    run: () => sets.toggleIsolation(),
  },
  { id: 'hide', title: 'Hide the selection', key: 'H', enabled: hasSelection, run: () => sets.hideSelected() },
  ...OVERLAYS.map(({ id, label }) => ({
    id: `overlay.${id}`,
    title: `Show or hide the ${label.toLowerCase()}`,
    key: id === 'grid' ? 'Shift+G' : undefined,
    run: () => toggleOverlay(id),
  })),
];

commands.register(
  ...actions.map((action) => ({
    ...action,
    id: `space.${action.id}`,
    group: '3D tools',
    enabled: () => activeView.value?.dimension === '3D' && (action.enabled?.() ?? true),
  })),
  {
    id: 'space.unhide',
    title: 'Show all that is hidden',
    group: '3D tools',
    key: 'Shift+H',
    enabled: () => sets.hidden.value !== undefined,
    run: () => sets.hidden.set(undefined),
  },
);
