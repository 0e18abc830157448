import { expect, test } from 'vitest';
import type { Node } from '../api/types';
import { Chance } from '../testing/chance';
import { type Listing, neighbouringMatch } from './matches';

// Every group has the children a, b and c, down to tensors such as acb. The order of the tree is that of the alphabet.
const nodeAt = (address: string) => ({ address, kind: address.length === 3 ? 'tensor' : 'module' }) as Node;
const under = (address: string) => [...'abc'].map((letter) => address + letter);
const tensors = under('').flatMap(under).flatMap(under);

test.each([0, 1, 2, 8, 27])('the next and the previous of up to %i matches are found from any node', async (count) => {
  const chance = new Chance(count);
  const picked = Array.from({ length: count }, () => tensors[chance.below(tensors.length)]);
  const matches = tensors.filter((tensor) => picked.includes(tensor));
  const holdsMatch = (address: string) => matches.some((match) => match.startsWith(address));
  const listing: Listing = {
    all: async (address) => under(address).map(nodeAt),
    matching: async (address) => under(address).filter(holdsMatch).map(nodeAt),
  };
  for (const here of ['', ...under(''), ...under('').flatMap(under), ...tensors]) {
    const chain = Array.from({ length: here.length + 1 }, (_, depth) => nodeAt(here.slice(0, depth)));
    const next = await neighbouringMatch(listing, chain, 1);
    const previous = await neighbouringMatch(listing, chain, -1);
    expect(next?.address).toBe(matches.find((match) => match > here) ?? matches[0]);
    expect(previous?.address).toBe(matches.findLast((match) => match < here) ?? matches.at(-1));
  }
});
