import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ExpertLayer } from '../../api/types';
import { useOffer } from '../../commands/offer';
import { layerParam, offers } from './settings';

/** The layer that was chosen, or else the selection's. A selection in a layer without experts leaves it as it was. */
export function useShownLayer(layers: readonly [ExpertLayer, ...ExpertLayer[]], selected: string): ExpertLayer {
  const last = useRef(layers[0]);
  const chosen = layers.find(({ address }) => address === layerParam.value);
  const holder = layers.find(({ address }) => `${selected}/`.startsWith(`${address}/`));
  const shown = chosen ?? holder ?? last.current;
  last.current = shown;
  useLayoutEffect(() => {
    if (!chosen && !holder && shown !== layers[0]) {
      layerParam.set(shown.address);
    }
  });

  const [previous, next] = [-1, 1].map((step) => layers[layers.indexOf(shown) + step]);
  useOffer(offers.previousLayer, previous && (() => layerParam.set(previous.address)));
  useOffer(offers.nextLayer, next && (() => layerParam.set(next.address)));
  return shown;
}
