import type { Node } from '../api/types';
import { holdsValues } from '../ui/health';

/** The children of a node: all of them, and those that the filter leaves. */
export interface Listing {
  all: (address: string) => Promise<Node[]>;
  matching: (address: string) => Promise<Node[]>;
}

async function edgeMatch(listing: Listing, node: Node | undefined, step: 1 | -1): Promise<Node | undefined> {
  if (!node || holdsValues(node)) {
    return node;
  }
  const children = await listing.matching(node.address);
  return edgeMatch(listing, children.at(step > 0 ? 0 : -1), step);
}

/**
 * The match after or before a node in the order of the tree, going round at the ends. The chain runs from the root to
 * that node, which need be no match itself.
 */
export async function neighbouringMatch(listing: Listing, chain: Node[], step: 1 | -1): Promise<Node | undefined> {
  const last = chain.at(-1);
  const within = last && step > 0 && !holdsValues(last) ? await edgeMatch(listing, last, step) : undefined;
  if (within) {
    return within;
  }
  for (let depth = chain.length - 2; depth >= 0; depth--) {
    const parent = chain[depth];
    if (parent && !holdsValues(parent)) {
      const [all, matching] = await Promise.all([listing.all(parent.address), listing.matching(parent.address)]);
      const kept = new Set(matching.map(({ address }) => address));
      const siblings = step > 0 ? all : all.toReversed();
      const here = siblings.findIndex(({ address }) => address === chain[depth + 1]?.address);
      const next = siblings.slice(here + 1).find(({ address }) => kept.has(address));
      if (next) {
        return edgeMatch(listing, next, step);
      }
    }
  }
  return edgeMatch(listing, chain[0], step);
}
