import { expect, test } from 'vitest';
import type { Thumbnail, ThumbnailQuery } from '../../api/types';
import { Library, type Wish } from './library';
import { present, wall } from './testing';

interface Call {
  queries: ThumbnailQuery[];
  signal: AbortSignal;
  answer(state: Thumbnail['state']): void;
  fail(error: Error): void;
}

function setUp(faces: number) {
  const calls: Call[] = [];
  const batches: Promise<void>[] = [];
  const library = new Library({
    fetch: (queries, signal) =>
      new Promise((resolve, fail) => {
        const answer = (state: Thumbnail['state']) => resolve(queries.map(() => ({ state }) as Thumbnail));
        calls.push({ queries, signal, answer, fail });
      }),
    began: (batch) => batches.push(batch),
  });
  const wishes: Wish[] = Array.from({ length: faces }, (_, k) => {
    return { sheet: library.sheetOf({ ...wall(4, 4), address: `${k}` }), mayRead: false, blocks: 0, values: 0 };
  });
  return { library, calls, batches, wishes };
}

test('overviews go out in batches, two at a time, and those that nobody wants are given up', () => {
  const { library, calls, wishes } = setUp(600);
  library.want(wishes);
  expect(calls.map(({ queries }) => queries.length)).toEqual([256, 256]);
  library.want(wishes.slice(500));
  expect(calls.map(({ signal }) => signal.aborted)).toEqual([true, false, false]);
  expect(calls[2]?.queries.map(({ address }) => Number(address))).toEqual(wishes.slice(512).map((_, k) => 512 + k));
});

test('a remote matrix is asked about again only when the model has changed', async () => {
  const { library, calls, batches, wishes } = setUp(1);
  library.want(wishes);
  present(calls[0]).answer('remote');
  await batches[0];
  library.want(wishes);
  expect(calls).toHaveLength(1);
  expect(library.reconsider()).toBe(true);
  library.want(wishes);
  expect(calls).toHaveLength(2);
});

test('after a failure nothing is asked until a retry', async () => {
  const { library, calls, batches, wishes } = setUp(1);
  library.want(wishes);
  present(calls[0]).fail(new Error('lost'));
  await expect(batches[0]).rejects.toThrow('lost');
  library.want(wishes);
  expect(calls).toHaveLength(1);
  library.retry();
  expect(calls).toHaveLength(2);
});
