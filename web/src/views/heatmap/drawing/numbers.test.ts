import { expect, test } from 'vitest';
import { forSeeds } from '../../../testing/chance';
import { fitText } from './numbers';

test.each([
  ['0.125', 8, '0.125'],
  ['-0.11010301', 7, '−0.1101'],
  ['1.2345678e-12', 7, '1.2e-12'],
  ['123456789', 6, '1.23e8'],
  ['18446744073709551615', 20, '18446744073709551615'],
  ['18446744073709551615', 19, '1.84467440737096e19'],
  ['-Inf', 4, '−Inf'],
  ['-1.5e-300', 5, undefined],
])('%s in %d characters is %s', (text, characters, fitted) => {
  expect(fitText(text, characters)).toBe(fitted);
});

test('a fitted value fits, keeps its sign, and is right to its last digit', () => {
  forSeeds(2000, (chance) => {
    const value = Math.sign(chance.normal()) * chance.magnitude(1e-40, 1e40);
    const characters = 6 + chance.below(14);
    const fitted = fitText(String(value), characters)?.replace('−', '-') ?? '';
    const [mantissa = '', exponent = '0'] = fitted.split('e');
    const lastDigit = 10 ** (Number(exponent) - (mantissa.split('.')[1]?.length ?? 0));
    expect(fitted.length).toBeLessThanOrEqual(characters);
    expect(Math.sign(Number(fitted))).toBe(Math.sign(value));
    expect(Math.abs(Number(fitted) - value)).toBeLessThanOrEqual(lastDigit * 0.6);
  });
});
