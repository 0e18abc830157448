import { computed, effect, untracked } from '@preact/signals';
import { type Command, commands } from '../commands';
import { attempt } from '../context/attempt';
import { showView } from '../shell/activeView';
import { activeLayout } from '../shell/layout';
import { addNode, changeOperation, deleteSelected, duplicateSelected, preview, scopeToSelection } from './actions';
import { comparedWith, compareWith } from './comparing';
import { askForTemplate } from './Gallery';
import { neighbourOf } from './graph/arrange';
import { type Point, RESULT } from './graph/boxes';
import { askForOperation } from './graph/OperationDialog';
import { frameAll, places, reveal, zoomBy } from './graph/scene';
import { askToMaterialise } from './MaterialiseDialog';
import { STACK } from './nodes';
import { askForAnotherInput, askForRecipeFile, askForRecipeText, askToSwapInput, startTemplate } from './opening';
import { inputOf, nodeOf } from './recipe';
import { save, saveAs } from './saving';
import { draft, edit, recipe, selectedName } from './state';
import { templates } from './templates';

export const recipePanelId = 'recipe';

const selectedNode = computed(() => recipe.value && nodeOf(recipe.value, selectedName.value));
const hasRecipe = () => recipe.value !== undefined;
const isSound = () => draft.evaluated.value !== undefined && !draft.problem.value;
const hasBox = () => hasRecipe() && selectedName.value !== RESULT;
const hasNode = () => selectedNode.value !== undefined;

/** Gives the keyboard to the first of the selected box's controls that there is. */
function focusSheet(...selectors: string[]): void {
  activeLayout.peek()?.focus(recipePanelId);
  selectors.flatMap((selector) => document.querySelector<HTMLElement>(`.sheet ${selector}`) ?? [])[0]?.focus();
}

function selectBeside(way: Point): void {
  selectedName.value = neighbourOf(places.peek(), selectedName.peek(), way) ?? selectedName.peek();
  reveal(selectedName.peek());
}

function tidyUp(): void {
  edit('Arrange the boxes', (before) => ({ ...before, layout: undefined }));
  frameAll();
}

const ofMorph: Omit<Command, 'group'>[] = [
  { id: 'morph.new', title: 'New morph…', run: askForTemplate },
  { id: 'morph.open', title: 'Open a recipe…', run: askForRecipeFile },
  { id: 'morph.paste', title: 'Paste mergekit YAML…', run: askForRecipeText },
  ...templates.map((template) => ({
    id: `morph.template.${template.id}`,
    title: `New morph: ${template.title}…`,
    run: () => startTemplate(template),
  })),
  // A morph's own view is the first for a group, and the heatmap for a tensor.
  { id: 'morph.show', title: 'Show the morph’s usual view', enabled: hasRecipe, run: () => showView('') },
  {
    id: 'morph.undo',
    title: 'Undo the edit',
    key: 'Ctrl+Z',
    enabled: () => hasRecipe() && draft.history.undoLabel.value !== undefined,
    run: () => draft.step('undo'),
  },
  {
    id: 'morph.redo',
    title: 'Redo the edit',
    key: 'Ctrl+Shift+Z',
    enabled: () => hasRecipe() && draft.history.redoLabel.value !== undefined,
    run: () => draft.step('redo'),
  },
  {
    id: 'morph.save',
    title: 'Save the recipe',
    key: 'Ctrl+S',
    within: '.recipe',
    enabled: isSound,
    run: () => attempt(save()),
  },
  {
    id: 'morph.saveAs',
    title: 'Save the recipe as…',
    key: 'Ctrl+Shift+S',
    within: '.recipe',
    enabled: isSound,
    run: saveAs,
  },
  { id: 'morph.write', title: 'Materialise…', key: 'Ctrl+E', enabled: isSound, run: askToMaterialise },
  {
    id: 'morph.alone',
    title: 'Show the morph alone',
    enabled: () => comparedWith.value !== undefined,
    run: () => attempt(compareWith(undefined)),
  },
];

const WAYS = { Left: { x: -1, y: 0 }, Right: { x: 1, y: 0 }, Up: { x: 0, y: -1 }, Down: { x: 0, y: 1 } };

const ofEditor: Omit<Command, 'group'>[] = [
  {
    id: 'node.add',
    title: 'Add a node…',
    key: 'Shift+A',
    run: () =>
      askForOperation({ title: `Add a node after ${selectedName.peek() || recipe.peek()?.result}`, onChoose: addNode }),
  },
  { id: 'input.add', title: 'Add an input…', key: 'Shift+I', run: askForAnotherInput },
  {
    id: 'input.swap',
    title: 'Swap the input for another model…',
    key: 'S',
    enabled: () => Boolean(recipe.value && inputOf(recipe.value, selectedName.value)),
    run: askToSwapInput,
  },
  {
    id: 'node.operation',
    title: 'Change the operation…',
    key: 'Shift+S',
    enabled: hasNode,
    run: () => askForOperation({ title: `Change the operation of ${selectedName.peek()}`, onChoose: changeOperation }),
  },
  {
    id: 'node.preview',
    title: 'Make the node the result',
    key: 'R',
    enabled: () => hasBox() && selectedName.value !== recipe.value?.result,
    run: () => preview(selectedName.peek()),
  },
  {
    id: 'node.edit',
    title: 'Go to the node’s parameters',
    key: 'Enter',
    within: '.graph',
    run: () => focusSheet('[type=range]', '[role=slider]', '.section-body :is(input, select, button)'),
  },
  {
    id: 'node.connect',
    title: 'Connect or disconnect the node’s sources',
    key: 'F',
    enabled: hasBox,
    run: () => focusSheet('.source select'),
  },
  { id: 'node.rename', title: 'Rename the node', key: 'F2', enabled: hasBox, run: () => focusSheet('.sheet-name') },
  {
    id: 'node.scope',
    title: 'Confine the node to the selection',
    enabled: () => hasNode() && selectedNode.value?.op !== STACK,
    run: () => attempt(scopeToSelection()),
  },
  { id: 'node.duplicate', title: 'Duplicate the node', key: 'Shift+D', enabled: hasNode, run: duplicateSelected },
  { id: 'node.delete', title: 'Delete the node', key: 'X', otherKey: 'Delete', enabled: hasBox, run: deleteSelected },
  { id: 'graph.frame', title: 'Frame all nodes', key: 'Home', run: frameAll },
  { id: 'graph.arrange', title: 'Arrange the nodes', key: 'Shift+L', run: tidyUp },
  { id: 'graph.zoomIn', title: 'Zoom in on the nodes', key: '+', otherKey: '=', run: () => zoomBy(1.25) },
  { id: 'graph.zoomOut', title: 'Zoom out of the nodes', key: '-', run: () => zoomBy(0.8) },
  ...Object.entries(WAYS).map(([word, way]) => ({
    id: `graph.select${word}`,
    title: `Select the next node: ${word.toLowerCase()}`,
    key: `Arrow${word}`,
    within: '.graph',
    run: () => selectBeside(way),
  })),
];

commands.register(
  ...ofMorph.map((command) => ({ group: 'Morph', ...command })),
  ...ofEditor.map((command) => ({ group: 'Node editor', within: '.recipe', enabled: hasRecipe, ...command })),
);

const inputNames = computed(() => JSON.stringify(Object.keys(recipe.value?.inputs ?? {})));

effect(() => {
  const comparisons = JSON.parse(inputNames.value).map((name: string) => ({
    id: `morph.compare.${name}`,
    title: `Compare the morph with ${name}`,
    group: 'Morph',
    enabled: () => draft.evaluated.value !== undefined,
    run: () => attempt(compareWith(name)),
  }));
  return untracked(() => commands.register(...comparisons));
});
