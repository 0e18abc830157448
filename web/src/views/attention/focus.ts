// The figures that tell one head from another.
import { get, modelRoute } from '../../api/client';
import type { HeadFocus } from '../../api/types';
import { inspection } from '../../context';

export const orderParam = inspection.viewParam('order', 'model');

interface HeadFigure {
  id: keyof HeadFocus;
  short: string;
  /** Names the order that it puts the heads in. */
  order: string;
  tip: string;
  /** With 1 the least comes first. */
  direction: 1 | -1;
  format(value: number): string;
}

const percent = (share: number) => `${Math.round(100 * share)}%`;

export const HEAD_FIGURES: readonly HeadFigure[] = [
  {
    id: 'entropy',
    short: 'H',
    order: 'Lowest entropy',
    tip: 'Mean entropy of a query’s attention, in bits. It is 0 for one key, and n for 2ⁿ keys alike.',
    direction: 1,
    format: (bits) => bits.toFixed(1),
  },
  {
    id: 'first',
    short: 'first',
    order: 'Most on the first token',
    tip: 'Mean probability of the first token that is no padding. A head that is high here rests on an attention sink.',
    direction: -1,
    format: percent,
  },
  {
    id: 'previous',
    short: 'prev',
    order: 'Most on the previous token',
    tip: 'Mean probability of the token just before the query.',
    direction: -1,
    format: percent,
  },
];

/** Of all the heads of one sequence. */
export function fetchFocus(id: string, node: string, batch: number, signal?: AbortSignal): Promise<HeadFocus[]> {
  return get(`${modelRoute(id)}/heads`, { node, batch }, signal);
}

/** Compares two heads by the chosen figure. One that lacks it comes last. */
export function inChosenOrder(focus: readonly HeadFocus[] | undefined): (one: number, other: number) => number {
  const figure = HEAD_FIGURES.find(({ id }) => id === orderParam.value);
  const rankOf = (head: number) => {
    const value = figure && focus?.[head]?.[figure.id];
    return figure && typeof value === 'number' ? figure.direction * value : Number.MAX_VALUE;
  };
  return (one, other) => rankOf(one) - rankOf(other) || one - other;
}
