// The Runtime Flow view's part of the URL, and its commands.
import { inspection } from '../../context';
import { Choice, settingCommands } from '../../shell/choice';

export const headParam = inspection.viewParam('only', 'model');
/** The value that is taken apart. It outlasts the selection, which the same click moves. */
export const pickParam = inspection.viewParam('taken', 'model');

export const measure = new Choice('bars', 'Bars', [
  { value: 'absmax', label: 'Largest', tip: 'The largest finite magnitude in each output.' },
  { value: 'rms', label: 'RMS', tip: 'The RMS of each output.' },
  { value: 'gradient', label: 'Gradient', tip: 'The RMS of the loss’s gradient by each output.' },
]);

export type Measure = typeof measure.value;

settingCommands('Runtime Flow')('flow', measure, {
  absmax: 'Show each output’s largest magnitude',
  rms: 'Show each output’s RMS',
  gradient: 'Show each output’s gradient',
});
