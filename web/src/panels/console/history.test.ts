import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { History } from './history';

const storage = new Map<string, string>();

beforeEach(() => {
  storage.clear();
  vi.stubGlobal('localStorage', { getItem: storage.get.bind(storage), setItem: storage.set.bind(storage) });
});
afterEach(() => vi.unstubAllGlobals());

function walk(history: History, ...steps: (1 | -1)[]): (string | undefined)[] {
  return steps.map((by, count) => history.step(by, count === 0 ? 'unsent' : 'recalled'));
}

test('each query comes once, the latest first, and the way back ends at what was typed', () => {
  const history = new History();
  for (const query of ['a', 'b', 'a']) {
    history.add(query);
  }
  expect(walk(history, -1, -1, -1, 1, 1, 1)).toEqual(['a', 'b', undefined, 'a', 'unsent', undefined]);
});

test('two windows keep each other’s queries', () => {
  const [one, other] = [new History(), new History()];
  one.add('a');
  other.add('b');
  expect(walk(new History(), -1, -1)).toEqual(['b', 'a']);
});

test.each(['{', '3', '[3]'])('the damaged history %s is an empty one', (damaged) => {
  storage.set('tensormorph.console.history', damaged);
  expect(walk(new History(), -1)).toEqual([undefined]);
});
