import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Answer, grace } from './answer';
import { ApiError } from './client';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function after<T>(delay: number, value: T): () => Promise<T> {
  return () => new Promise((resolve) => setTimeout(() => resolve(value), delay));
}

test('a late answer to an old question is dropped, and its request aborted', async () => {
  const answer = new Answer<string>();
  const old = vi.fn((_: AbortSignal) => after(50, 'old')());
  answer.ask(old);
  answer.ask(after(10, 'new'));
  await vi.runAllTimersAsync();
  expect(answer.state.value).toEqual({ value: 'new' });
  expect(old.mock.calls[0]?.[0].aborted).toBe(true);
});

test('an old answer stays only for a moment, however often the question changes', async () => {
  const answer = new Answer<string>();
  answer.ask(after(0, 'first'));
  await vi.runAllTimersAsync();
  answer.ask(after(1000, 'second'));
  await vi.advanceTimersByTimeAsync(grace - 1);
  answer.ask(after(1000, 'third'));
  expect(answer.state.value.value).toBe('first');
  await vi.advanceTimersByTimeAsync(1);
  expect(answer.state.value).toEqual({});
});

test('refreshes during a request become one more request', async () => {
  const answer = new Answer<number>();
  let asked = 0;
  answer.ask(() => after(100, ++asked)());
  answer.refresh();
  answer.refresh();
  await vi.advanceTimersByTimeAsync(100);
  expect(answer.state.value.value).toBe(1);
  await vi.runAllTimersAsync();
  expect(answer.state.value.value).toBe(2);
  expect(asked).toBe(2);
});

test('a failure is the engine’s problem, until the next question', async () => {
  const problem = { subject: 'w', cause: 'it is cut off', cure: 'download it again' };
  const answer = new Answer<string>();
  answer.ask(() => Promise.reject(new ApiError(422, problem)));
  await vi.runAllTimersAsync();
  expect(answer.state.value).toEqual({ problem });
  answer.ask(after(10, 'next'));
  expect(answer.state.value.problem).toBeUndefined();
});
