import { type Action, registerActions } from '../../../commands/actions';
import { cellBox, type Point } from '../geometry/box';
import { FITTED } from '../geometry/camera';
import { OVERLAYS, toggleOverlay } from '../overlays/settings';
import { goToLargest, goToNextLargest, goToNonFinite } from './finding';
import { TOOLS, tool } from './settings';
import { activeToolkit, type Toolkit } from './toolkit';

const DIRECTIONS: Record<string, Point> = {
  Left: { x: -1, y: 0 },
  Right: { x: 1, y: 0 },
  Up: { x: 0, y: -1 },
  Down: { x: 0, y: 1 },
};

function arrowActions(name: string, by: Point): Action<Toolkit>[] {
  const word = name.toLowerCase();
  return [
    { id: `select${name}`, title: `Move the selection ${word}`, key: `Arrow${name}`, run: (kit) => kit.step(by) },
    { id: `pan${name}`, title: `Pan ${word}`, key: `Shift+Arrow${name}`, run: (kit) => kit.heatmap.steering.panBy(by) },
  ];
}

function zoomToSelection(kit: Toolkit): void {
  const cell = kit.heatmap.selected.value;
  const cells = kit.region.value ?? (cell && cellBox(cell));
  if (cells) {
    kit.frame(cells);
  }
}

function putToolDown(kit: Toolkit): void {
  kit.measure(undefined);
  tool.value = 'value';
}

const moves: Action<Toolkit>[] = [
  {
    id: 'fit',
    title: 'Fit the whole matrix',
    key: 'F',
    run: ({ heatmap }) => heatmap.steering.moveCamera(() => FITTED),
  },
  { id: 'zoomIn', title: 'Zoom in', key: '+', run: ({ heatmap }) => heatmap.steering.zoomBy(2) },
  { id: 'zoomOut', title: 'Zoom out', key: '-', run: ({ heatmap }) => heatmap.steering.zoomBy(1 / 2) },
  {
    id: 'zoomToCell',
    title: 'Zoom to the selection',
    key: 'Z',
    enabled: (kit) => (kit.heatmap.selected.value ?? kit.region.value) !== undefined,
    run: zoomToSelection,
  },
  ...Object.entries(DIRECTIONS).flatMap(([name, by]) => arrowActions(name, by)),
];

const searches: Action<Toolkit>[] = [
  {
    id: 'goTo',
    title: 'Go to a coordinate or a token…',
    key: 'G',
    enabled: (kit) => kit.heatmap.subject.shape.length > 0,
    run: (kit) => {
      kit.isGoToOpen.value = true;
    },
  },
  { id: 'goToLargest', title: 'Go to the largest value', key: 'E', run: goToLargest },
  { id: 'goToNextLargest', title: 'Go to the next largest value', key: 'D', run: goToNextLargest },
  { id: 'goToNonFinite', title: 'Go to the next NaN or Inf', key: 'Shift+N', run: goToNonFinite },
];

const tools: Action<Toolkit>[] = [
  ...TOOLS.map(({ id, title, key }): Action<Toolkit> => {
    return { id: `tool.${id}`, title, key, enabled: (kit) => kit.offers(id), run: (kit) => kit.choose(id) };
  }),
  {
    id: 'putToolDown',
    title: 'Stop measuring or probing',
    key: 'Escape',
    enabled: (kit) => ['measure', 'probe'].includes(kit.tool.value) || kit.measured.value !== undefined,
    run: putToolDown,
  },
  {
    id: 'clearProbes',
    title: 'Remove all probes',
    enabled: (kit) => kit.pins.count.value > 0,
    run: (kit) => kit.pins.clear(),
  },
  ...OVERLAYS.map(({ id, label }) => ({
    id: `overlay.${id}`,
    title: `Show or hide the ${label.toLowerCase()}`,
    key: id === 'grid' ? 'Shift+G' : undefined,
    run: () => toggleOverlay(id),
  })),
];

registerActions(activeToolkit, { prefix: 'heatmap', group: 'Heatmap' }, moves);
registerActions(activeToolkit, { prefix: 'heatmap', group: 'Heatmap tools' }, [...searches, ...tools]);
