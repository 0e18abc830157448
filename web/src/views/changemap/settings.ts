// The part of the URL that the change map and the Diff view share.
import { inspection } from '../../context';
import { settingCommands } from '../plots/settingCommands';
import { kinds } from '../plots/settings';

export const figureParam = inspection.viewParam('change', 'model');

export function chosenFigure(): string {
  return figureParam.value ?? 'relf';
}

for (const view of ['changemap', 'diff']) {
  settingCommands('Compare')(view, kinds, {
    matrices: 'Show the change of matrices',
    vectors: 'Show the change of vectors',
    all: 'Show the change of all tensors',
  });
}
