// A click in the Similarity view moves the selection to a unit, and the matrix stays.
import { batch, computed, signal } from '@preact/signals';
import type { Unit } from '../../api/types';
import { inspection } from '../../context';

/** It lasts until another node is selected. */
const amongParam = inspection.viewParam('among');
/** Stands in for it while the selection is on its way to a unit. */
const held = signal<{ address: string } | undefined>(undefined);

/** The node whose units are compared, if one of them was picked there. */
export const comparedAddress = computed(() => held.value?.address ?? amongParam.value);

export async function selectUnit(unit: Unit | undefined, among: string): Promise<void> {
  const isSelected = () => unit?.address === inspection.detail.peek()?.node.address;
  if (!unit) {
    return;
  }
  if (!isSelected()) {
    const hold = { address: among };
    held.value = hold;
    await inspection.select(unit.address);
    if (held.peek() !== hold) {
      return;
    }
    batch(() => {
      if (isSelected()) {
        amongParam.set(among);
      }
      held.value = undefined;
    });
  }
  if (unit.region && isSelected()) {
    inspection.selectRegion(unit.region);
  }
}
