import { expect, test } from 'vitest';
import { Chance } from '../testing/chance';
import { describePosition, piecesOf } from './tokens';

function kindsOf(query: string): string[] {
  return piecesOf(query).flatMap(({ kind, text }) => (kind === 'plain' ? [] : `${kind} ${text}`));
}

test.each([
  ['index in 10..20', ['name index', 'keyword in', 'number 10', 'operator ..', 'number 20']],
  ['bytes>1.5GiB # or not', ['name bytes', 'operator >', 'number 1.5GiB', 'comment # or not']],
  ['f("a # \\" b") or "open', ['call f', 'string "a # \\" b"', 'keyword or', 'string "open']],
  ['order x.top', ['name order', 'name x', 'name top']],
])('%s is coloured', (query, kinds) => {
  expect(kindsOf(query)).toEqual(kinds);
});

test('a fault at the end stands on a space', () => {
  expect(piecesOf('a >', { from: 3, to: 3 }).at(-1)).toEqual({ kind: 'plain', text: ' ', isFaulty: true });
});

test('a huge query is few pieces, and still shows a fault near its end', () => {
  const query = `${'a or '.repeat(20_000)}bad`;
  const pieces = piecesOf(query, { from: 100_000, to: 100_003 });
  expect(pieces.length).toBeLessThan(4000);
  expect(pieces.at(-1)).toEqual({ kind: 'plain', text: 'bad', isFaulty: true });
});

test('the pieces are the query, and the faulty ones its span', () => {
  const chance = new Chance(1);
  const parts = ['and', ' ', '\n', '"', "'", '\\', '#', '1', '.', 'e', '(', '😀', '<b>', '|'];
  for (let round = 0; round < 500; round++) {
    const query = Array.from({ length: 1 + chance.below(20) }, () => parts[chance.below(parts.length)]).join('');
    const from = chance.below(query.length);
    const to = from + 1 + chance.below(query.length - from);
    const pieces = piecesOf(query, { from, to });
    expect(pieces.map(({ text }) => text).join('')).toBe(query);
    expect(pieces.map(({ text, isFaulty }) => (isFaulty ? text : '')).join('')).toBe(query.slice(from, to));
  }
});

test('a position counts characters from 1, and names its line only among several', () => {
  expect(describePosition('"😀" x', 5)).toBe('Column 5');
  expect(describePosition('a\n  b', 4)).toBe('Line 2, column 3');
});
