// The Morph workspace: its panel, and when the workbench goes there.
import './morph.css';
import './params/params.css';
import { computed, effect, untracked } from '@preact/signals';
import { isPair } from '../compare/pair';
import { inspection } from '../context';
import type { Panel } from '../shell/panels';
import { chosenWorkspace } from '../shell/workspaces';
import { recipePanelId } from './commands';
import { RecipePanel } from './RecipePanel';
import { draft } from './state';

export const recipePanel: Panel = {
  id: recipePanelId,
  title: 'Recipe',
  side: 'below',
  key: 'Ctrl+G',
  badge: () => (draft.problem.value ? 1 : 0),
  Component: RecipePanel,
};

draft.follow();

/** It is undefined until that is known. */
const showsMorph = computed(() => {
  const model = inspection.model.value;
  if (model?.morph || draft.recipe.value) {
    return true;
  }
  return !model || draft.isLoading.value ? undefined : false;
});

// A morph brings the workspace, and takes it away again. One that is only B of a pair is compared where the user is.
let showedMorph = false;
effect(() => {
  const shows = showsMorph.value;
  void inspection.line.value;
  untracked(() => {
    if (shows && !isPair()) {
      chosenWorkspace.value = 'morph';
    } else if (shows === false && showedMorph && chosenWorkspace.value === 'morph') {
      chosenWorkspace.value = isPair() ? 'compare' : 'architecture';
    }
    showedMorph = shows ?? showedMorph;
  });
});
