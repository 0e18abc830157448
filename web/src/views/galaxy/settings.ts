// The Expert Galaxy's part of the URL, and its commands.
import { type Signal, signal } from '@preact/signals';
import { useLayoutEffect } from 'preact/hooks';
import { commands } from '../../commands';
import { inspection } from '../../context';
import { settingCommands } from '../plots/settingCommands';
import { Choice } from '../plots/settings';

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

type Offer = Signal<(() => void) | undefined>;

/** A command that is enabled while the view offers something for it to do. */
function offer(id: string, title: string, key?: string): Offer {
  const offered: Offer = signal(undefined);
  const enabled = () => offered.value !== undefined;
  commands.register({ id: `galaxy.${id}`, title, key, group, enabled, run: () => offered.value?.() });
  return offered;
}

export const offers = {
  nextPair: offer('nextPair', 'Select the next of the nearest pairs of experts', 'O'),
  nextLayer: offer('nextLayer', 'Show the experts of the next layer'),
  previousLayer: offer('previousLayer', 'Show the experts of the previous layer'),
  survey: offer('survey', 'Compare the experts of every layer'),
};

export function useOffer(offered: Offer, action: (() => void) | undefined): void {
  useLayoutEffect(() => {
    offered.value = action;
    return () => {
      offered.value = undefined;
    };
  });
}
