import { expect, test, vi } from 'vitest';
import { Lookup } from './lookup';

const settled = () => new Promise((resolve) => setTimeout(resolve));

test('what one picture wants is asked in one batch, and only once', async () => {
  const ask = vi.fn(async (subjects: readonly string[]) => subjects.map(({ length }) => length));
  const lookup = new Lookup<number>();
  lookup.reset(ask, false);
  const draw = () => ['', 'ab', 'ab'].map((subject) => lookup.of(subject));
  expect(draw()).toEqual([undefined, undefined, undefined]);
  await settled();
  expect(draw()).toEqual([0, 2, 2]);
  await settled();
  expect(ask.mock.calls.map(([subjects]) => subjects)).toEqual([['', 'ab']]);
});

test('old answers stand in for new ones, and a late answer to an old question is dropped', async () => {
  const lookup = new Lookup<string>();
  let answerLate = (_: string[]): void => {};
  const late = new Promise<string[]>((resolve) => {
    answerLate = resolve;
  });
  lookup.reset(async () => ['first'], false);
  lookup.of('a');
  await settled();
  lookup.reset(() => late, true);
  expect(lookup.of('a')).toBe('first');
  await settled();
  lookup.reset(async () => ['third'], true);
  expect(lookup.of('a')).toBe('first');
  await settled();
  answerLate(['second']);
  await settled();
  expect([lookup.of('a'), lookup.isWaiting.value]).toEqual(['third', false]);
});

test('a failure is not repeated on every frame', async () => {
  const ask = vi.fn(() => Promise.reject(new Error('lost')));
  const lookup = new Lookup<string>();
  lookup.reset(ask, false);
  for (let frame = 0; frame < 3; frame++) {
    lookup.of('a');
    await settled();
  }
  expect([ask.mock.calls.length, lookup.isWaiting.value]).toEqual([1, false]);
});
