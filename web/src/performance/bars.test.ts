import { expect, test } from 'vitest';
import type { ScheduledJob } from '../api/types';
import { barsOf } from './bars';
import { formatSeconds } from './figures';

const job = (name: string, age: number, duration: number) => ({ name, age, duration }) as ScheduledJob;

test('jobs that overlap get rows of their own, and old ones are cut or left out', () => {
  const bars = barsOf([job('after', 15, 15), job('beside', 45, 15), job('cut', 90, 60), job('gone', 90, 10)]);
  expect(bars.map(({ job, left, width, row }) => [job.name, left, width, row])).toEqual([
    ['cut', 0, 0.5, 0],
    ['beside', 0.25, 0.25, 1],
    ['after', 0.75, 0.25, 0],
  ]);
});

test('a crowd of jobs keeps to three rows', () => {
  const bars = barsOf([9, 8, 7, 6, 5].map((age) => job('', age, age)));
  expect(Math.max(...bars.map(({ row }) => row))).toBe(2);
});

test('a time is rounded before its unit is chosen', () => {
  const texts = [0.00004, 0.0009999, 0.0321, 0.9999, 300].map(formatSeconds);
  expect(texts).toEqual(['40 µs', '1.0 ms', '32 ms', '1.0 s', '5 min']);
});
