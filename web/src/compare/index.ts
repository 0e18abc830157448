// The Compare workspace, and the commands of a comparison.
import './compare.css';
import { effect, untracked } from '@preact/signals';
import { commands } from '../commands';
import { inspection } from '../context';
import { attempt } from '../context/attempt';
import { showView } from '../shell/activeView';
import { chosenWorkspace } from '../shell/workspaces';
import { askWhatToCompare } from './CompareDialog';
import { explain, isExplaining, stopExplaining } from './Explain';
import { askForMatch } from './MatchDialog';
import { acceptProposals, chooseMappingFile, saveMapping, swapSides, toggleSharedRows } from './mapping';
import { isPair, openSide, selectedNode } from './pair';

/** These views have nothing to say of one tensor, so they take the whole model in its place. */
async function showWhole(view: string): Promise<void> {
  showView(view);
  if (inspection.detail.peek()?.tensor) {
    await inspection.select('');
  }
}

const inPair = { group: 'Compare', enabled: isPair };

commands.register(
  { id: 'compare.with', title: 'Compare with…', group: 'Compare', key: 'Shift+Q', run: askWhatToCompare },
  { id: 'compare.map', title: 'Show the change map', key: 'Shift+O', run: () => showWhole('changemap'), ...inPair },
  { id: 'compare.alignment', title: 'Show the alignment', run: () => showWhole('alignment'), ...inPair },
  { id: 'compare.swap', title: 'Swap A and B', run: () => attempt(swapSides()), ...inPair },
  { id: 'compare.a', title: 'Go to A alone', run: () => openSide('a'), ...inPair },
  { id: 'compare.b', title: 'Go to B alone', run: () => openSide('b'), ...inPair },
  {
    id: 'compare.explain',
    title: 'Explain the change of the selection',
    run: () => explain(selectedNode()),
    ...inPair,
  },
  { id: 'compare.stop', title: 'Stop explaining', run: stopExplaining, ...inPair, enabled: isExplaining },
  { id: 'mapping.match', title: 'Match tensors yourself…', run: () => askForMatch(selectedNode()), ...inPair },
  { id: 'mapping.accept', title: 'Accept all proposed matches', run: () => attempt(acceptProposals()), ...inPair },
  { id: 'mapping.rows', title: 'Compare the shared rows, or stop', run: () => attempt(toggleSharedRows()), ...inPair },
  { id: 'mapping.save', title: 'Save the mapping', run: () => attempt(saveMapping()), ...inPair },
  { id: 'mapping.load', title: 'Load a mapping…', run: chooseMappingFile, ...inPair },
);

// Architecture and Compare are the homes of one model and of two. Any other workspace was the user's choice, and stays.
effect(() => {
  if (inspection.model.value) {
    const [from, to] = isPair() ? ['architecture', 'compare'] : ['compare', 'architecture'];
    untracked(() => {
      if (chosenWorkspace.value === from) {
        chosenWorkspace.value = to;
      }
    });
  }
});
