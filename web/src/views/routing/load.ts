// An expert's load, in numbers, words and colours.
import type { ExpertLoad, Gauge, RoutedLayer } from '../../api/types';
import { clamp } from '../../ui/clamp';
import { formatCount, formatPlural, formatShare, formatValue } from '../../ui/format';

/** The colours end this many doublings either side of the even share. */
const DOUBLINGS = 2;
const MOST_LISTED = 12;

export const LOAD_GAUGE: Gauge = {
  metric: 'load',
  signed: true,
  meaning: 'Tokens ÷ the even share',
  ticks: ['¼×', '½×', '1×', '2×', '4×'].map((text, place) => ({ at: place / 4, text })),
};

/** Its tokens over the even share. */
export function loadOf({ tokens }: ExpertLoad, even: number): number {
  return even > 0 ? tokens / even : 0;
}

export function formatLoad(load: number): string {
  return `${load.toFixed(load > 0 && load < 0.1 ? 2 : 1)}×`;
}

/** Where a load lies on the gauge. */
export function shadeOf(load: number): number {
  return clamp(0.5 + Math.log2(load) / DOUBLINGS / 2, 0, 1);
}

export function describeLoad(expert: ExpertLoad, routed: number, even: number): string[] {
  if (expert.tokens === 0) {
    return [`Never used: it got none of ${formatPlural(routed, 'token')}`];
  }
  return [
    `${formatCount(expert.tokens)} of ${formatPlural(routed, 'token')} (${formatShare(expert.tokens / routed)})`,
    `${formatLoad(loadOf(expert, even))} the even share of ${formatValue(even)}`,
    `Mean gate weight ${formatValue(expert.weight / expert.tokens, 2)}`,
  ];
}

export function busiestOf({ experts }: RoutedLayer): ExpertLoad | undefined {
  return experts.toSorted((a, b) => b.tokens - a.tokens)[0];
}

export function unusedOf({ experts }: RoutedLayer): number[] {
  return experts.filter(({ tokens }) => tokens === 0).map(({ number }) => number);
}

/** "expert 3", or "experts 3, 5 and 7". */
export function listExperts(numbers: readonly number[]): string {
  const rest = numbers.length - MOST_LISTED;
  const items = [...numbers.slice(0, MOST_LISTED).map(String), ...(rest > 0 ? [`${formatCount(rest)} more`] : [])];
  return items.length === 1 ? `expert ${items[0]}` : `experts ${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

export function formatGate(weight: number | undefined): string {
  return weight === undefined ? 'no finite weight' : weight.toFixed(2);
}
