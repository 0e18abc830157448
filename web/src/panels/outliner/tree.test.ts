import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Node } from '../../api/types';
import { Chance } from '../../testing/chance';
import { Tree } from './tree';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A model in which every group has the same three children, down to tensors such as /a/c/b. */
class Toy {
  readonly indexed = new Set<string>();
  readonly asked: string[] = [];
  delay = (): number => 1;

  /** A filter here is a regular expression over the tensors' addresses. */
  matches(address: string, filter: string): number {
    const counts = this.children(address).map((child) => this.matches(child.address, filter));
    return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : Number(RegExp(filter).test(address));
  }

  node(address: string): Node {
    const indexed = [...this.indexed].filter((tensor) => tensor.startsWith(address)).length;
    const health = { indexed, unreadable: 0, nonFinite: 0 };
    return {
      address,
      children: address.length < 6 ? 3 : 0,
      bytes: address.endsWith('a') ? 4 : 1,
      health,
      matches: 0,
    } as Node;
  }

  children(address: string): Node[] {
    return this.node(address).children > 0 ? ['a', 'b', 'c'].map((word) => this.node(`${address}/${word}`)) : [];
  }

  tree(): Tree {
    return new Tree(this.node(''), (address, filter) => {
      this.asked.push(address);
      const children = this.children(address).flatMap((node) => {
        const matches = filter ? this.matches(node.address, filter) : undefined;
        return matches === 0 ? [] : { ...node, matches: matches ?? 0 };
      });
      return new Promise((resolve) => setTimeout(() => resolve(children), this.delay()));
    });
  }
}

test('only what is opened is loaded, and only once', async () => {
  const toy = new Toy();
  const tree = toy.tree();
  tree.expand(toy.node('/b'));
  await vi.runAllTimersAsync();
  expect(tree.rows.value.map(({ node, depth, parent, share }) => [node.address, depth, parent, share])).toEqual([
    ['', 0, -1, 1],
    ['/a', 1, 0, 1],
    ['/b', 1, 0, 0.25],
    ['/b/a', 2, 2, 1],
    ['/b/b', 2, 2, 0.25],
    ['/b/c', 2, 2, 0.25],
    ['/c', 1, 0, 0.25],
  ]);
  tree.collapse(toy.node('/b'));
  tree.expand(toy.node('/b'));
  expect(toy.asked).toEqual(['', '/b']);
});

test('a change of health reloads only the branches that it touches', async () => {
  const toy = new Toy();
  const tree = toy.tree();
  tree.expand(toy.node('/a'), toy.node('/b'));
  await vi.runAllTimersAsync();
  toy.asked.length = 0;
  toy.indexed.add('/b/a/a');
  tree.setHealth(toy.node('').health);
  await vi.runAllTimersAsync();
  expect(toy.asked).toEqual(['', '/b']);
});

test('a branch that failed says so, and loads when it is opened again', async () => {
  const toy = new Toy();
  const load = vi.fn(async (address: string) => toy.children(address)).mockRejectedValueOnce(new Error('lost'));
  const tree = new Tree(toy.node(''), load);
  await vi.runAllTimersAsync();
  expect(tree.rows.value.map(({ state }) => state)).toEqual(['failed']);
  tree.expand(toy.node(''));
  await vi.runAllTimersAsync();
  expect(tree.rows.value.map(({ state }) => state)).toEqual(['open', 'closed', 'closed', 'closed']);
});

async function addressesOf(tree: Tree): Promise<string> {
  await vi.runAllTimersAsync();
  return tree.rows.value.map(({ node }) => node.address || '/').join(' ');
}

test('a filter opens down to its few matches, and clearing it brings the old tree back', async () => {
  const toy = new Toy();
  const tree = toy.tree();
  tree.expand(toy.node('/b'));
  tree.setFilter('/b/b$', 3);
  tree.setFilter('^/[ac]/b/a', 2);
  expect(await addressesOf(tree)).toBe('/ /a /a/b /a/b/a /c /c/b /c/b/a');
  tree.collapse(toy.node('/a'));
  expect(await addressesOf(tree)).toBe('/ /a /c /c/b /c/b/a');
  tree.setFilter(undefined, 0);
  expect(await addressesOf(tree)).toBe('/ /a /b /b/a /b/b /b/c /c');
});

test('among many matches, only a group without siblings opens by itself', async () => {
  const toy = new Toy();
  const tree = toy.tree();
  tree.setFilter('^/[ac]/b/a', 1000);
  expect(await addressesOf(tree)).toBe('/ /a /c');
  tree.expand(toy.node('/c'));
  expect(await addressesOf(tree)).toBe('/ /a /c /c/b /c/b/a');
});

test.each(Array.from({ length: 40 }, (_, seed) => seed))('the rows settle on the model, for seed %i', async (seed) => {
  const chance = new Chance(seed);
  const toy = new Toy();
  toy.delay = () => chance.below(30);
  const tree = toy.tree();
  const open = new Set(['']);
  const addressAt = (depth: number) => Array.from({ length: depth }, () => `/${'abc'[chance.below(3)]}`).join('');

  for (let step = 0; step < 60; step++) {
    const group = toy.node(addressAt(1 + chance.below(2)));
    if (open.delete(group.address)) {
      tree.collapse(group);
    } else {
      open.add(group.address);
      tree.expand(group);
    }
    toy.indexed.add(addressAt(3));
    tree.setHealth(toy.node('').health);
    await vi.advanceTimersByTimeAsync(chance.below(20));
  }
  await vi.runAllTimersAsync();

  const shown = (node: Node): Node[] => [
    node,
    ...(open.has(node.address) ? toy.children(node.address).flatMap(shown) : []),
  ];
  expect(tree.rows.value.map(({ node }) => node)).toEqual(shown(toy.node('')));
});
