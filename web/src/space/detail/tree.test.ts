import { expect, test, vi } from 'vitest';
import type { Contents } from '../../api/types';
import { squares } from './testing';
import { KEPT_SOLIDS, Tree } from './tree';

interface Call {
  ids: readonly string[];
  signal: AbortSignal;
  answer(): Promise<void>;
  fail(): Promise<void>;
}

function source(side = 2) {
  const calls: Call[] = [];
  const settled = () => new Promise<void>((resolve) => setTimeout(resolve));
  const open = (ids: readonly string[], signal: AbortSignal) =>
    new Promise<Contents[]>((resolve, reject) => {
      const after = (act: () => void) => () => {
        act();
        return settled();
      };
      const answer = after(() => resolve(ids.map(squares(side))));
      calls.push({ ids, signal, answer, fail: after(() => reject(new Error('refused'))) });
    });
  return { calls, open };
}

function planted(side?: number) {
  const { calls, open } = source(side);
  const listener = { changed: vi.fn(), failed: vi.fn() };
  const tree = new Tree(open, listener);
  const want = (...ids: string[]) => tree.want(ids.map((id) => ({ id, inside: 4 })));
  return { tree, calls, listener, want };
}

test('what a frame lacks comes in one request, which ends when no frame wants it', async () => {
  const { tree, calls, want } = planted();
  want('/0', '/1');
  want('/1', '/2');
  expect(calls.map(({ ids }) => ids)).toEqual([['/0', '/1']]);
  want('/2');
  expect(calls[0]?.signal.aborted).toBe(true);
  await calls[1]?.answer();
  want('/2');
  expect(calls).toHaveLength(2);
  expect(tree.contentsOf('/2')?.solids).toHaveLength(4);
  expect(tree.isLoading).toBe(false);
});

test('the old stays until the new arrives, and two layouts are never mixed', async () => {
  const { tree, calls, want } = planted();
  want('', '/0');
  await calls[0]?.answer();
  tree.refresh();
  want('');
  await calls[1]?.answer();
  expect(calls[1]?.ids).toEqual(['']);
  expect(tree.contentsOf('/0')).toBeDefined();

  const next = source(3);
  tree.replaceSource(next.open);
  want('');
  expect(tree.contentsOf('')?.solids).toHaveLength(4);
  await next.calls[0]?.answer();
  expect(tree.contentsOf('')?.solids).toHaveLength(9);
  expect(tree.contentsOf('/0')).toBeUndefined();
});

test('a failure is told once, and not tried again unasked', async () => {
  const { tree, calls, listener, want } = planted();
  want('');
  await calls[0]?.fail();
  want('');
  expect(calls).toHaveLength(1);
  expect(listener.failed).toHaveBeenCalledOnce();
  tree.refresh();
  want('');
  expect(calls).toHaveLength(2);
});

test('what has been out of sight longest is dropped', async () => {
  const { tree, calls, want } = planted(150);
  for (const id of ['/0', '/1', '/2', '/3', '/4']) {
    want('', id);
    await calls.at(-1)?.answer();
  }
  want('', '/4');
  expect(tree.size).toBeLessThanOrEqual(KEPT_SOLIDS);
  expect(['', '/0', '/1', '/2', '/3', '/4'].filter((id) => tree.contentsOf(id))).toEqual(['', '/2', '/3', '/4']);
});
