import { expect, test } from 'vitest';
import { Chance } from '../../../testing/chance';
import { Store } from './store';

interface Load {
  key: string;
  signal: AbortSignal;
  resolve(value: string): void;
  reject(error: unknown): void;
}

/** A store of two lanes and three values, whose loads end when the test says so. */
class Bench {
  readonly loads: Load[] = [];
  readonly failures: unknown[] = [];
  readonly store = new Store<string, string>({
    id: (key) => key,
    load: (key, signal) => new Promise((resolve, reject) => this.loads.push({ key, signal, resolve, reject })),
    loadAhead: (key, signal) =>
      new Promise((resolve, reject) => this.loads.push({ key: `${key} ahead`, signal, resolve, reject })),
    failed: (error) => this.failures.push(error),
    capacity: 3,
    lanes: 2,
  });

  get running(): string[] {
    return this.loads.filter((load) => !load.signal.aborted).map((load) => load.key);
  }

  get atHand(): string[] {
    return [...this.store.values.value.values()].sort();
  }

  async end(key: string | undefined, error?: Error): Promise<void> {
    for (const load of this.loads.filter((each) => each.key === key)) {
      this.loads.splice(this.loads.indexOf(load), 1);
      if (error) {
        load.reject(error);
      } else {
        load.resolve(load.key);
      }
    }
    await new Promise((resolve) => setImmediate(resolve));
  }

  async drain(): Promise<void> {
    while (this.running.length > 0) {
      await this.end(this.running[0]);
    }
  }
}

test('what the view has left is cancelled, and its late answer ignored', async () => {
  const bench = new Bench();
  bench.store.want(['a', 'b', 'c']);
  expect(bench.running).toEqual(['a', 'b']);
  bench.store.want(['b', 'd']);
  expect(bench.running).toEqual(['b', 'd']);
  await bench.end('a');
  await bench.drain();
  expect(bench.atHand).toEqual(['b', 'd']);
  expect(bench.store.busy.value).toBe(false);
});

test('what has gone unwanted the longest is forgotten first', async () => {
  const bench = new Bench();
  for (const key of ['a', 'b', 'c', 'a', 'd']) {
    bench.store.want([key]);
    await bench.drain();
  }
  expect(bench.atHand).toEqual(['a', 'c', 'd']);
});

test('a failure stops the loading until it is retried', async () => {
  const bench = new Bench();
  const error = new Error('refused');
  bench.store.want(['a', 'b', 'c']);
  await bench.end('a', error);
  await bench.drain();
  expect([bench.failures, bench.atHand]).toEqual([[error], ['b']]);
  bench.store.retry();
  await bench.drain();
  expect(bench.atHand).toEqual(['a', 'b', 'c']);
});

test('however wishes and answers interleave, only what is wanted runs, and all of it arrives', async () => {
  const chance = new Chance(1);
  const bench = new Bench();
  for (let round = 0; round < 200; round++) {
    const wanted = [...'abcdefgh'].filter(() => chance.unit() < 0.5);
    bench.store.want(wanted);
    await bench.end(bench.running[chance.below(2)]);
    expect(bench.running.length).toBeLessThanOrEqual(2);
    expect(wanted).toEqual(expect.arrayContaining(bench.running));
    if (chance.unit() < 0.3) {
      await bench.drain();
      expect(bench.atHand).toEqual(expect.arrayContaining(wanted));
    }
  }
});

test('what is likely is loaded last and one at a time, and is out of sight until it is wanted', async () => {
  const bench = new Bench();
  bench.store.want(['a'], ['b', 'c']);
  expect(bench.running).toEqual(['a']);
  await bench.end('a');
  expect([bench.running, bench.store.busy.value]).toEqual([['b ahead'], false]);
  await bench.end('b ahead');
  expect([bench.running, bench.atHand]).toEqual([['c ahead'], ['a']]);
  bench.store.want(['b', 'c'], ['a', 'd']);
  expect([bench.running, bench.atHand]).toEqual([['c'], ['a', 'b ahead']]);
  await bench.end('c');
  expect(bench.running).toEqual(['d ahead']);
  bench.store.want([]);
  expect(bench.running).toEqual([]);
});

test('a failure ahead is not shown, and ends the loading ahead', async () => {
  const bench = new Bench();
  bench.store.want([], ['a', 'b']);
  await bench.end('a ahead', new Error('refused'));
  bench.store.want(['a'], ['b']);
  await bench.end('a');
  expect([bench.failures, bench.running, bench.atHand]).toEqual([[], [], ['a']]);
});
