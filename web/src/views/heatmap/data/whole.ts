import type { Distribution, Figures } from '../../../api/types';
import { hasOnlyTiles } from '../tiles-only';
import { Store } from './store';
import type { Subject } from './subject';

/** What is known of the tensor as a whole. */
interface Summary {
  /** It is absent where there are no values to count. */
  distribution: Distribution | undefined;
  figures: Figures;
}

/** Holds the summary of one tensor, by its address. */
export function summaryStore(subject: () => Subject, failed: (error: unknown) => void): Store<string, Summary> {
  return new Store<string, Summary>({
    id: (address) => address,
    load: async (address, signal) => {
      const { api, tensor } = subject();
      const [distribution, figures] = await Promise.all([
        hasOnlyTiles(tensor) ? undefined : api.distribution(address, signal),
        api.figures(address, signal),
      ]);
      return { distribution, figures };
    },
    failed,
    capacity: 1,
    lanes: 1,
  });
}
