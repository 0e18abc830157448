import { expect, test } from 'vitest';
import { type Chance, forSeeds } from '../testing/chance';
import { formatPlace, type Place, parsePlace, startPage } from './place';

const awkward = [...'ab/:@,&=#%+? []<>"\'\\\n é模😀', '%2F', '%25'];

function text(chance: Chance): string {
  return Array.from({ length: 1 + chance.below(12) }, () => awkward[chance.below(awkward.length)]).join('');
}

test('an address stays readable in the URL', () => {
  const place = { model: 'org/name@abc', node: '/layer/3/attn', cell: { matrix: 0, row: 3, col: 7 }, params: {} };
  expect(formatPlace(place)).toBe('#model=org/name@abc&node=/layer/3/attn&cell=3,7');
});

test('any place survives the URL', () => {
  forSeeds(500, (chance) => {
    const cell = { matrix: chance.below(3), row: chance.below(2 ** 40), col: chance.below(9) };
    const place: Place = { model: text(chance), node: text(chance), cell, params: { [text(chance)]: text(chance) } };
    expect(parsePlace(new URL(formatPlace(place), 'http://localhost').hash)).toEqual(place);
  });
});

test.each(['', '#', '#cell=3', '#cell=-1,2', '#cell=a,b'])('%j is the start page', (hash) => {
  expect(parsePlace(hash)).toEqual(startPage);
});
