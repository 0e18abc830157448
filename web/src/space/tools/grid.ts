// The address grid over a scene: the coordinates of each solid that has room for them.
import type { Coordinate } from '../../api/types';
import type { Frame } from '../scene';
import type { Pen } from './pen';
import { lookUpInModel, tagSolids } from './tags';

const places = lookUpInModel((routes, addresses, signal) => routes.places(addresses, signal));

/** L3 B5 R14. The first stack goes without saying, and a word outside the vocabulary has no useful number. */
function abbreviate(place: readonly Coordinate[]): string {
  return place
    .filter(({ level, number }) => level !== 'stack' || number !== 0)
    .map(({ level, number, word, ordered }) => (ordered ? `${level.charAt(0).toUpperCase()}${number}` : word))
    .join(' ');
}

export function drawGrid(pen: Pen, frame: Frame): void {
  tagSolids(pen, frame, ({ address }) => abbreviate(places.of(address) ?? []));
}
