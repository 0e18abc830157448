// The part of the URL that says how a run is profiled over its steps, and its commands.
import { inspection } from '../../context';
import { Choice, settingCommands } from '../../shell/choice';

export const stepsZoom = inspection.viewParam('steps', 'model');

export const along = new Choice('along', 'Along', [
  { value: 'model', label: 'In this step', tip: 'A figure over the layers, in the step that is open.' },
  { value: 'steps', label: 'Over steps', tip: 'A capture’s figure over the run, with a line for each layer.' },
  { value: 'map', label: 'Layers × steps', tip: 'The same as a map, with a row for each layer.' },
]);

export const courseFigure = new Choice('course', 'Recorded figure', [
  { value: 'absmax', label: 'Abs max', tip: 'The largest finite magnitude.' },
  { value: 'rms', label: 'RMS', tip: 'σ about zero, of the finite values.' },
]);

const addSetting = settingCommands('Plots');
addSetting('profile', along, {
  model: 'Profile the open step of the run',
  steps: 'Profile over the steps of the run',
  map: 'Map layers against the steps of the run',
});
addSetting('profile', courseFigure, { absmax: 'Profile abs max over the steps', rms: 'Profile RMS over the steps' });
