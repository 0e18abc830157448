import { computed } from '@preact/signals';
import { gridOf } from '../../ui/grid';
import { distanceBetween, type End } from './distance';
import { isValue, type Mark } from './mark';
import { ends } from './marks';
import { readingOf } from './readings';

function endOf(mark: Mark): End | undefined {
  const { detail, value } = readingOf(mark) ?? {};
  if (!detail) {
    return undefined;
  }
  const levels = gridOf(detail, mark.region);
  const isTile = mark.region && !isValue(mark.region);
  return { levels: isTile ? levels.filter(({ level }) => level !== 'row' && level !== 'column') : levels, value };
}

/** It is undefined until both ends are set and known. */
export const measurement = computed(() => {
  const [from, to] = ends.value.map(endOf);
  return from && to && distanceBetween(from, to);
});
