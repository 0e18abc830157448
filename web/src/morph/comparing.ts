// The morph beside one of its inputs. It can still be edited there, and the change follows.
import { computed } from '@preact/signals';
import { pairRef, selectedNode } from '../compare/pair';
import { inspection } from '../context';
import { draft } from './state';

/** The model that the morph is being compared with. */
export const comparedWith = computed(() => draft.evaluated.value && inspection.model.value?.sides?.[0]);

/** Without an input, it shows the morph alone. */
export async function compareWith(input: string | undefined): Promise<void> {
  await draft.settled();
  const morph = draft.evaluated.peek()?.model.ref;
  const other = input === undefined ? undefined : draft.recipe.peek()?.inputs[input]?.model;
  if (morph) {
    const { camera = '' } = inspection.place.peek().params;
    const place = { model: other ? pairRef(other, morph) : morph, node: selectedNode()?.address ?? '' };
    await inspection.openAtWhole({ ...place, params: { camera } });
  }
}
