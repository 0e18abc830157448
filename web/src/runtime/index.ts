// The Runtime workspace: its panel, and when the workbench goes there.
import './runtime.css';
import './commands';
import { effect, untracked } from '@preact/signals';
import { isPair } from '../compare/pair';
import { inspection } from '../context';
import type { Panel } from '../shell/panels';
import { chosenWorkspace } from '../shell/workspaces';
import { RuntimePanel } from './RuntimePanel';
import { run, runtimePanelId } from './state';
import { followStreams } from './stream';
import { layWeightsAtHand } from './weights';

export const runtimePanel: Panel = {
  id: runtimePanelId,
  title: 'Runtime',
  side: 'below',
  key: 'Ctrl+U',
  Component: RuntimePanel,
};

layWeightsAtHand();
followStreams();

// A run brings the workspace, and takes it away again. Going to another of its steps does neither.
let showedRun = false;
effect(() => {
  const isOpen = inspection.line.value !== undefined;
  untracked(() => {
    if (run.value) {
      chosenWorkspace.value = 'runtime';
    } else if (isOpen && showedRun && chosenWorkspace.value === 'runtime') {
      chosenWorkspace.value = isPair() ? 'compare' : 'architecture';
    }
    showedRun = isOpen ? run.value !== undefined : showedRun;
  });
});
