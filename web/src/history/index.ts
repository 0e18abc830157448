import { commands } from '../commands';
import { hasModel, inspection } from '../context';
import { attempt } from '../context/attempt';
import { compareRevision, free, historyDialog } from './revisions';
import { staleNotes, watchStaleness } from './staleness';

function offeredDiff(): string | undefined {
  return staleNotes.value.find(({ diff }) => diff !== '')?.diff;
}

const actions = [
  {
    id: 'history.show',
    title: 'Show the commit pin and the history',
    enabled: hasModel,
    run: () => {
      historyDialog.value = free;
    },
  },
  {
    id: 'history.check',
    title: 'Check for newer commits',
    enabled: hasModel,
    run: () => {
      historyDialog.value = { ...free, ask: true };
    },
  },
  {
    id: 'history.base',
    title: 'Compare this pull request, branch or commit with its base',
    enabled: () => hasModel() && !inspection.model.value?.sides,
    run: () => attempt(compareRevision({ a: '', b: inspection.model.value?.ref ?? '' })),
  },
  {
    id: 'history.diff',
    title: 'Show what changed since the pin',
    enabled: () => offeredDiff() !== undefined,
    run: () => attempt(inspection.open(offeredDiff() ?? '')),
  },
];

commands.register(...actions.map((action) => ({ ...action, group: 'History' })));
watchStaleness();
