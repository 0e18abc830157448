import { Choice, settingCommands } from '../../shell/choice';

export const arrangement = new Choice('sides', 'Sides', [
  { value: 'apart', label: 'Apart', tip: 'A floor for all of A and one for all of B, with the change between them.' },
  { value: 'together', label: 'Together', tip: 'A, the change and B next to each other, for each tensor.' },
]);

settingCommands('Compare')('diff', arrangement, {
  apart: 'Lay A, the change and B out as three floors',
  together: 'Lay A, the change and B out together for each tensor',
});
