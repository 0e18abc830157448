import { effect, signal, untracked } from '@preact/signals';
import { inspection } from '../../context';
import type { Mode } from './color/mode';
import { AUTO, DIFF, modes } from './color/modes';
import './color/plugins';
import { type Action, registerActions } from '../../commands/actions';
import { SCALES } from './color/scale';
import type { Heatmap } from './heatmap';
import { chosenLimits, chosenScale, isLocked, setLimits, setScale, toggleOutliers } from './settings';

/** The heatmap on screen, which the commands act on. */
export const active = signal<Heatmap | undefined>(undefined);

function register(actions: Action<Heatmap>[]): () => void {
  return registerActions(active, { prefix: 'heatmap', group: 'Heatmap' }, actions);
}

function shadeAction(mode: Mode): Action<Heatmap> {
  return {
    id: `shade.${mode.id}`,
    title: `Shading: ${mode.label}`,
    enabled: ({ choice }) => !choice.whyNot(mode),
    run: ({ choice }) => void choice.choose(mode),
  };
}

/** Locking keeps the range that is on screen, and unlocking leaves it to this tensor. */
function toggleLock({ key }: Heatmap): void {
  setLimits(chosenLimits.value ?? key.value?.coloring, !isLocked.value);
}

function pageAction(id: string, title: string, key: string, by: 1 | -1): Action<Heatmap> {
  return {
    id,
    title,
    key,
    enabled: ({ multiples: { value } }) => value !== undefined && value.page.value !== (by > 0 ? value.pages - 1 : 0),
    run: ({ multiples: { value } }) => value?.turnTo(value.page.value + by),
  };
}

const hasFreeRange = ({ choice }: Heatmap) => !choice.mode.value.coloring;
const hasDial = ({ choice }: Heatmap) => choice.mode.value.dial !== undefined;
const SCALE_ROUND = [undefined, ...SCALES];

register([
  { id: 'nextShading', title: 'Next shading', key: 'S', run: ({ choice }) => void choice.choose(choice.next()) },
  {
    id: 'toggleSides',
    title: 'Show or hide A and B beside their change',
    key: 'Shift+Y',
    enabled: ({ choice }) => !choice.whyNot(DIFF),
    run: ({ choice }) => void choice.choose(choice.mode.value === DIFF ? AUTO : DIFF),
  },
  {
    id: 'dialDown',
    title: 'Lower the rank or threshold',
    key: '(',
    enabled: hasDial,
    run: ({ choice }) => choice.turn(-1),
  },
  {
    id: 'dialUp',
    title: 'Raise the rank or threshold',
    key: ')',
    enabled: hasDial,
    run: ({ choice }) => choice.turn(1),
  },
  {
    id: 'runAnalysis',
    title: 'Compute what the shading needs',
    enabled: ({ choice }) => choice.toConfirm.value !== undefined,
    run: ({ choice }) => choice.confirm(),
  },
  {
    id: 'nextScale',
    title: 'Next colour scale',
    key: 'Shift+S',
    enabled: hasFreeRange,
    run: () => setScale(SCALE_ROUND[SCALE_ROUND.indexOf(chosenScale.value) + 1]),
  },
  ...SCALE_ROUND.map((scale) => ({
    id: `scale.${scale ?? 'auto'}`,
    title: `Colour scale: ${scale ?? 'automatic'}`,
    enabled: hasFreeRange,
    run: () => setScale(scale),
  })),
  {
    id: 'toggleLock',
    title: 'Lock or unlock the range across tensors',
    key: 'Shift+L',
    enabled: hasFreeRange,
    run: toggleLock,
  },
  {
    id: 'resetRange',
    title: 'Make the range automatic',
    enabled: () => chosenLimits.value !== undefined,
    run: () => setLimits(undefined),
  },
  {
    id: 'dropBrush',
    title: 'Drop the brush',
    enabled: () => inspection.brush.value !== undefined,
    run: () => inspection.setBrush(undefined),
  },
  { id: 'toggleOutliers', title: 'Show or hide the marks of outliers', key: 'O', run: toggleOutliers },
  {
    id: 'previousMatrix',
    title: 'Previous matrix of the stack',
    key: ',',
    enabled: (heatmap) => heatmap.matrix.value > 0,
    run: (heatmap) => heatmap.steering.showMatrix(heatmap.matrix.value - 1),
  },
  {
    id: 'nextMatrix',
    title: 'Next matrix of the stack',
    key: '.',
    enabled: (heatmap) => heatmap.matrix.value < heatmap.subject.tensor.layout.matrices - 1,
    run: (heatmap) => heatmap.steering.showMatrix(heatmap.matrix.value + 1),
  },
  {
    id: 'toggleMultiples',
    title: 'Show or hide small multiples',
    key: 'Shift+A',
    enabled: ({ gallery }) => gallery !== undefined,
    run: (heatmap) => heatmap.steering.toggleMultiples(),
  },
  pageAction('previousMultiples', 'Previous page of small multiples', 'PageUp', -1),
  pageAction('nextMultiples', 'Next page of small multiples', 'PageDown', 1),
]);

// A shading that is registered later gets its command too.
effect(() => {
  const actions = modes.all.value.map(shadeAction);
  return untracked(() => register(actions));
});
