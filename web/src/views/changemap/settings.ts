// The part of the URL that the change map and the Diff view share.
import { inspection } from '../../context';
import { Choice, settingCommands } from '../../shell/choice';
import { kinds } from '../plots/settings';

export const figureParam = inspection.viewParam('change', 'model');

export function chosenFigure(): string {
  return figureParam.value ?? 'relf';
}

export const colouring = new Choice('colors', 'Colours', [
  { value: 'figure', label: 'Figure', tip: 'How much each weight changed.' },
  { value: 'verdict', label: 'Verdict', tip: 'What happened to each weight.' },
]);

/** Captures have no verdicts. */
export function hasVerdicts(): boolean {
  return !inspection.model.value?.ofRuns;
}

export function coloursByVerdict(): boolean {
  return colouring.value === 'verdict' && hasVerdicts();
}

settingCommands('Compare', hasVerdicts)('changemap', colouring, {
  figure: 'Colour the change map by the figure',
  verdict: 'Colour the change map by verdict',
});

for (const view of ['changemap', 'diff']) {
  settingCommands('Compare')(view, kinds, {
    matrices: 'Show the change of matrices',
    vectors: 'Show the change of vectors',
    all: 'Show the change of all tensors',
  });
}
