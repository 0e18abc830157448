// The Expert Galaxy's part of the URL, and its commands.
import { type Offer, registerOffer } from '../../commands/offer';
import { inspection } from '../../context';
import { Choice, settingCommands } from '../../shell/choice';

const group = 'Expert Galaxy';

/** The address of the layer that is shown, until another node is selected. */
export const layerParam = inspection.viewParam('experts');
export const colorParam = inspection.viewParam('expertColor', 'model');
export const sizeParam = inspection.viewParam('expertSize', 'model');

/** The Similarity view has the same setting. */
export const measure = new Choice('compareBy', 'Measure', [
  {
    value: 'subspaces',
    label: 'Subspaces',
    tip: 'How far two experts’ principal directions in the residual stream overlap, in any order of their hidden units.',
  },
  {
    value: 'weights',
    label: 'Weights',
    tip: 'The cosine of the flattened weights. It finds copies, but not one whose hidden units are in another order.',
  },
]);

settingCommands(group)('galaxy', measure, {
  subspaces: 'Place experts by their principal directions',
  weights: 'Place experts by their flattened weights',
});

function offer(id: string, title: string, key?: string): Offer {
  return registerOffer({ id: `galaxy.${id}`, title, key, group });
}

export const offers = {
  nextPair: offer('nextPair', 'Select the next of the nearest pairs of experts', 'O'),
  nextLayer: offer('nextLayer', 'Show the experts of the next layer'),
  previousLayer: offer('previousLayer', 'Show the experts of the previous layer'),
  survey: offer('survey', 'Compare the experts of every layer'),
};
