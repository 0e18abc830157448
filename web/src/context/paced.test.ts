import { effect, signal } from '@preact/signals';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { paced } from './paced';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function watch(rest: number) {
  const steps = signal({ value: 0, series: 'a', rest });
  const value = paced(steps);
  const seen: number[] = [];
  effect(() => void seen.push(value.value));
  const set = (next: number, series = 'a'): void => {
    steps.value = { value: next, series, rest };
  };
  return { seen, set };
}

test('values that come during a rest give way to the last of them', () => {
  const { seen, set } = watch(1000);
  set(1);
  set(2);
  expect(seen).toEqual([0]);
  vi.advanceTimersByTime(5000);
  set(3);
  expect(seen).toEqual([0, 2, 3]);
});

test('a new series, and a short rest, keep nothing waiting', () => {
  const [long, short] = [watch(1000), watch(10)];
  long.set(1, 'b');
  short.set(1);
  short.set(2);
  expect([long.seen, short.seen]).toEqual([
    [0, 1],
    [0, 1, 2],
  ]);
});
