import { commands } from '../commands';
import { hasModel, inspection, project } from '../context';
import { attempt } from '../context/attempt';
import { panels } from '../shell/panels';
import { discard, save, saveAs } from './file';
import { addBookmark, addNote, removed, saveQuery, undoRemoval } from './items';
import { projectPanel } from './ProjectPanel';
import { track } from './tracking';

export { saveQuery };

const actions = [
  { id: 'project.save', title: 'Save the project', key: 'Ctrl+S', run: save },
  { id: 'project.saveAs', title: 'Save the project as…', key: 'Ctrl+Shift+S', run: saveAs },
  {
    id: 'project.discard',
    title: 'Discard the unsaved work…',
    enabled: () => Boolean(project.state.value?.unsaved),
    run: discard,
  },
  {
    id: 'project.close',
    title: 'Close the project',
    enabled: () => Boolean(project.state.value?.path),
    run: () => inspection.openProject(''),
  },
  { id: 'bookmark.add', title: 'Bookmark this view', key: 'B', enabled: hasModel, run: addBookmark },
  { id: 'note.add', title: 'Add a note on the selection', key: 'N', enabled: hasModel, run: addNote },
  {
    id: 'pin',
    title: 'Pin or unpin the selection',
    key: 'K',
    enabled: hasModel,
    run: () => attempt(inspection.togglePin()),
  },
  {
    id: 'filter.save',
    title: 'Save the filter as a query…',
    enabled: () => inspection.filter.value !== undefined,
    run: () => saveQuery(inspection.filter.value ?? ''),
  },
  { id: 'project.undo', title: 'Undo the deletion', enabled: () => removed.value !== undefined, run: undoRemoval },
];

commands.register(...actions.map((action) => ({ ...action, group: 'Project' })));
panels.register(projectPanel);
track();
void project.watch();
