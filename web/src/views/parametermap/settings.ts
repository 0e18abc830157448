// The Parameter Map's part of the URL, and its commands.
import { inspection } from '../../context';
import { Choice } from '../../shell/choice';
import { addSetting } from '../../space/gauge/commands';

export const area = new Choice('area', 'Area', [
  { value: 'parameters', label: 'Parameters', tip: 'Leaves out buffers, and counts tied weights once.' },
  { value: 'bytes', label: 'Bytes', tip: 'All that the files store.' },
]);
export const grouping = new Choice('grouping', 'Group', [
  { value: 'tree', label: 'Tree', tip: 'Layers, modules and tensors, as in the Outliner.' },
  { value: 'role', label: 'Role', tip: 'The same role of every layer and expert together.' },
  { value: 'dtype', label: 'Dtype', tip: 'Each stored type, and the roles that it is used for.' },
]);

/** The engine's words for the choice of no figure. */
export const BY_BLOCK = 'block';
export const FLAT = 'flat';

export const colorParam = inspection.viewParam('colorBy', 'model');
export const heightParam = inspection.viewParam('heightBy', 'model');

addSetting('parametermap', area, { parameters: 'Map parameters', bytes: 'Map bytes' });
addSetting('parametermap', grouping, {
  tree: 'Group the map as the tree is',
  role: 'Group the map by role',
  dtype: 'Group the map by dtype',
});
