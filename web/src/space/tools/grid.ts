// The address grid over a scene: the coordinates of each solid that has room for them.
import { effect, untracked } from '@preact/signals';
import { Lookup } from '../../api/lookup';
import { SetApi } from '../../api/set';
import type { Coordinate } from '../../api/types';
import { inspection } from '../../context';
import type { Frame } from '../scene';
import type { Pen } from './pen';

const leastWidth = 24;
const mostTags = 200;

const places = new Lookup<Coordinate[]>();

effect(() => {
  const id = inspection.model.value?.id;
  const routes = id === undefined ? undefined : new SetApi(id);
  untracked(() => places.reset(routes && ((addresses, signal) => routes.places(addresses, signal)), false));
});

/** L3 B5 R14. The first stack goes without saying, and a word outside the vocabulary has no useful number. */
function abbreviate(place: readonly Coordinate[]): string {
  return place
    .filter(({ level, number }) => level !== 'stack' || number !== 0)
    .map(({ level, number, word, ordered }) => (ordered ? `${level.charAt(0).toUpperCase()}${number}` : word))
    .join(' ');
}

export function drawGrid(pen: Pen, frame: Frame): void {
  const roomy = frame.closed.flatMap((solid) => {
    const rect = solid.address.startsWith('/') ? frame.rectOf(solid) : undefined;
    const width = rect ? rect.right - rect.left : 0;
    return rect && width >= leastWidth ? [{ address: solid.address, rect, width }] : [];
  });
  for (const { address, rect } of roomy.sort((a, b) => b.width - a.width).slice(0, mostTags)) {
    const text = abbreviate(places.of(address) ?? []);
    const half = pen.rectOf(text, { x: 0, y: 0 }).right / 2;
    const x = (rect.left + rect.right) / 2 - half;
    const room = [rect.bottom - 10, rect.bottom + 10, rect.top + 10].map((y) => pen.rectOf(text, { x, y }));
    const free = text && room.find((each) => frame.claim(each));
    if (free) {
      pen.tag(text, free, '--text-muted');
    }
  }
}
