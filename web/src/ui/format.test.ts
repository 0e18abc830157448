import { expect, test } from 'vitest';
import { forSeeds } from '../testing/chance';
import { formatBytes, formatCompact, formatSentence, formatShare, formatValue } from './format';

test('bytes are in binary units, and counts in decimal ones', () => {
  expect([0, 1536, 2 ** 20, 548_090_880].map(formatBytes)).toEqual(['0 B', '1.5 KiB', '1.0 MiB', '523 MiB']);
  expect([999, 999_999, 124_439_808, 7e9].map(formatCompact)).toEqual(['999', '1M', '124M', '7B']);
});

test('a share is 0% or 100% only when it is exactly so', () => {
  expect([0, 1e-9, 0.25, 1 - 1e-9, 1].map(formatShare)).toEqual(['0%', '<0.01%', '25%', '>99.9%', '100%']);
});

test('a value reads back to within its last digit', () => {
  forSeeds(500, (chance) => {
    const value = chance.normal() * chance.magnitude(1e-300, 1e300);
    const read = Number(formatValue(value).replace('−', '-'));
    expect(Math.abs(read / value - 1)).toBeLessThanOrEqual(0.005);
  });
});

test.each([
  ['the file is cut off', 'The file is cut off.'],
  ['config.json is missing', 'config.json is missing.'],
  ['lm_head is stored twice', 'lm_head is stored twice.'],
  ['did you mean gpt2?', 'Did you mean gpt2?'],
  ['Reload the page.', 'Reload the page.'],
])('%j as a sentence', (text, sentence) => {
  expect(formatSentence(text)).toBe(sentence);
});
