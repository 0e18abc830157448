// The commands that move the InspectionContext.
import { api, problemOf } from '../api/client';
import type { Detail } from '../api/types';
import { hasModel, inspection, trail } from '../context';
import { copyText } from '../ui/clipboard';
import { commands } from '.';

/** The node that is one step up: a cell's tensor, or a node's parent. */
function above(): string | undefined {
  const selection = inspection.selection.value;
  return selection.kind === 'cell' || selection.kind === 'region'
    ? selection.address
    : inspection.detail.value?.ancestors.at(-1)?.address;
}

function goUp(): void {
  void inspection.select(above() ?? '');
}

/** The innermost layer at or above the node, and what holds that layer. */
function layerOf(detail: Detail | undefined) {
  const chain = detail ? [...detail.ancestors, detail.node] : [];
  const depth = chain.findLastIndex(({ kind }) => kind === 'layer');
  const [stack, layer] = [chain[depth - 1], chain[depth]];
  return stack && layer && { stack, layer };
}

/** Selects what stands in the same place in a neighbouring layer. */
async function stepLayer(step: number): Promise<void> {
  const model = inspection.model.value;
  const detail = inspection.detail.value;
  const found = layerOf(detail);
  if (!model || !detail || !found) {
    return;
  }
  const signal = inspection.untilNextMove();
  try {
    const siblings = await api.model(model.id).children(found.stack.address);
    const layers = siblings.filter(({ kind }) => kind === 'layer');
    const next = layers[layers.findIndex(({ address }) => address === found.layer.address) + step];
    if (next && !signal.aborted) {
      await inspection.select(next.address + detail.node.address.slice(found.layer.address.length), { passing: true });
    }
  } catch (error) {
    inspection.problem.value = problemOf(error);
  }
}

function inLayer(): boolean {
  return layerOf(inspection.detail.value) !== undefined;
}

commands.register(
  { id: 'model.open', title: 'Open a model', group: 'Model', key: 'Ctrl+O', run: () => inspection.open('') },
  {
    id: 'model.close',
    title: 'Close the model',
    group: 'Model',
    key: 'Shift+W',
    enabled: hasModel,
    run: () => inspection.close(inspection.model.value?.id ?? ''),
  },
  {
    id: 'model.fetch',
    title: 'Fetch the values of the selection',
    group: 'Model',
    key: 'Shift+D',
    enabled: () => inspection.values.value === 'remote',
    run: () => inspection.remote.fetchSelected(),
  },
  {
    id: 'go.back',
    title: 'Back',
    group: 'Go',
    key: 'Alt+ArrowLeft',
    enabled: () => trail.canGoBack.value,
    run: () => trail.go(-1),
  },
  {
    id: 'go.forward',
    title: 'Forward',
    group: 'Go',
    key: 'Alt+ArrowRight',
    enabled: () => trail.canGoForward.value,
    run: () => trail.go(1),
  },
  { id: 'go.up', title: 'Up one level', group: 'Go', key: 'U', enabled: () => above() !== undefined, run: goUp },
  {
    id: 'go.model',
    title: 'The whole model',
    group: 'Go',
    key: 'Shift+U',
    enabled: hasModel,
    run: () => inspection.select(''),
  },
  {
    id: 'go.previousLayer',
    title: 'The same place in the previous layer',
    group: 'Go',
    key: '[',
    enabled: inLayer,
    run: () => stepLayer(-1),
  },
  {
    id: 'go.nextLayer',
    title: 'The same place in the next layer',
    group: 'Go',
    key: ']',
    enabled: inLayer,
    run: () => stepLayer(1),
  },
  {
    id: 'go.leaveCell',
    title: 'Deselect the cell or region',
    group: 'Go',
    key: 'Escape',
    enabled: () => ['cell', 'region'].includes(inspection.selection.value.kind),
    run: goUp,
  },
  {
    id: 'copy.link',
    title: 'Copy a link to this view',
    group: 'Go',
    key: 'L',
    enabled: hasModel,
    run: () => copyText(trail.link(), 'the link'),
  },
);
