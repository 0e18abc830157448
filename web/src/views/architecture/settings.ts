// The Architecture view's part of the URL, and its commands.
import { settingCommands } from '../plots/settingCommands';
import { Choice } from '../plots/settings';

export const arrangement = new Choice('layers', 'Layers', [
  { value: 'rows', label: 'Rows', tip: 'Wraps the layers like text, so that they fill the picture.' },
  { value: 'line', label: 'One line', tip: 'Puts the layers along one straight residual stream.' },
]);

settingCommands('Architecture')('architecture', arrangement, {
  rows: 'Wrap the architecture’s layers in rows',
  line: 'Put the architecture’s layers in one line',
});
