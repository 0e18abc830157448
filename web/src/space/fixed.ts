import type { Contents } from '../api/types';
import type { Scene } from './scene';

/** A scene of one level that is made in the browser. Each call makes one that is loaded anew. */
export function fixedScene(key: string, { solids = [], links = [], signs = [] }: Partial<Contents>): Scene {
  return {
    key,
    open: async (ids) => ids.map((id) => (id === '' ? { solids, links, signs } : { solids: [], links: [], signs: [] })),
    locate: async (address) => {
      const holders = solids.filter((solid) => solid.address !== '' && `${address}/`.startsWith(`${solid.address}/`));
      return holders.sort((a, b) => b.address.length - a.address.length).slice(0, 1);
    },
  };
}
