// The Morph view's part of the URL, its tools and their commands.
import { signal } from '@preact/signals';
import { type Offer, registerOffer } from '../../commands/offer';
import { Choice, settingCommands } from '../../shell/choice';

const group = 'Morph view';

export const grain = new Choice('beads', 'Beads', [
  {
    value: 'modules',
    label: 'Modules',
    tip: 'A ribbon for each module of a layer, such as its attention and its MLP.',
  },
  { value: 'layers', label: 'Layers', tip: 'One ribbon of whole layers.' },
]);

settingCommands(group)('morph', grain, {
  modules: 'Draw a bead for each module',
  layers: 'Draw a bead for each layer',
});

function offer(id: string, title: string, key?: string): Offer {
  return registerOffer({ id: `morphView.${id}`, title, key, group });
}

/** Whether a drag on a bead moves it. Like the other tools, it is no part of the URL. */
export const isInterpolating = signal(false);

export const offers = {
  interpolate: offer('interpolate', 'Interpolate: drag a bead towards a parent', 'Y'),
  putDown: offer('putDown', 'Put the Morph view’s tool down', 'Escape'),
  measure: offer('measure', 'Measure exactly where the morph lies'),
};

export interface Field {
  /** The operation's parameter. */
  name: string;
  label: string;
  start: number;
  min?: number;
  max?: number;
  step?: number;
}

/** A tool that adds one node, scoped to the selection. */
export interface EditTool {
  /** Its operation, unless it moves the selection towards a parent. */
  id: string;
  title: string;
  summary: string;
  fields: Field[];
  choosesParent?: boolean;
  offer: Offer;
}

function editTool(key: string, command: string, tool: Omit<EditTool, 'offer'>): EditTool {
  return { ...tool, offer: offer(tool.id, command, key) };
}

export const EDIT_TOOLS: readonly EditTool[] = [
  editTool('G', 'Move the selection towards a parent', {
    id: 'towards',
    title: 'Interpolate',
    summary: 'Mixes a parent’s values in, as dragging a bead does.',
    fields: [{ name: 'amount', label: 'Of the way', start: 0.5, min: 0, max: 1 }],
    choosesParent: true,
  }),
  editTool('R', 'Revert the selection to a parent', {
    id: 'revert',
    title: 'Revert',
    summary: 'Takes a parent’s values in place of the result’s.',
    fields: [],
    choosesParent: true,
  }),
  editTool('S', 'Scale the selection', {
    id: 'scale',
    title: 'Scale',
    summary: 'Multiplies each value.',
    fields: [{ name: 'factor', label: 'Factor', start: 0.5 }],
  }),
  editTool('D', 'Prune the selection', {
    id: 'prune',
    title: 'Prune',
    summary:
      'Keeps a share of each tensor’s values, the largest, and makes the rest 0. Norms and biases are pruned too.',
    fields: [{ name: 'density', label: 'Share kept', start: 0.5, min: 0, max: 1 }],
  }),
  editTool('Shift+C', 'Clamp the selection', {
    id: 'clamp',
    title: 'Clamp',
    summary: 'Brings the values outside a range to its nearer end.',
    fields: [
      { name: 'min', label: 'Lowest', start: -1 },
      { name: 'max', label: 'Highest', start: 1 },
    ],
  }),
  editTool('Z', 'Zero the selection, or set its values', {
    id: 'set',
    title: 'Set values',
    summary: 'Gives one number to every value.',
    fields: [{ name: 'value', label: 'Value', start: 0 }],
  }),
  editTool('Shift+N', 'Replace NaN and Inf in the selection', {
    id: 'replace_nonfinite',
    title: 'Replace non-finite',
    summary: 'Puts a number in the place of each NaN and ±Inf.',
    fields: [{ name: 'value', label: 'Value', start: 0 }],
  }),
  editTool('E', 'Reduce the selection’s rank', {
    id: 'low_rank',
    title: 'Low rank',
    summary: 'Replaces each matrix by the nearest one of a rank.',
    fields: [{ name: 'rank', label: 'Rank', start: 16, min: 1, step: 1 }],
  }),
];
