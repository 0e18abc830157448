// Ribbons and rails take their colours from the plots' series, and never share one.
import { computed } from '@preact/signals';
import { blockTint, look } from '../../space/look';
import { theme } from '../../ui/theme';
import type { Placed, Strand } from './layout';

const series = computed(() => {
  void theme.value;
  const style = getComputedStyle(document.documentElement);
  return (number: number) => style.getPropertyValue(`--series-${number}`).trim();
});

const RAILS = [3, 4, 5, 7, 8];
const BLOCKS = new Map([
  ['attention', 1],
  ['mlp', 2],
  ['moe', 6],
]);

export function railColor(parent: number): string {
  return series.value(RAILS[parent % RAILS.length] ?? 1);
}

export function strandColor({ block }: Strand): string {
  const number = BLOCKS.get(block);
  if (number !== undefined) {
    return series.value(number);
  }
  return block === '' ? look.value.text : blockTint(block);
}

export function beadColor({ strand, bead }: Placed): string {
  return strandColor(strand ?? { label: '', block: bead.block || 'unknown' });
}
