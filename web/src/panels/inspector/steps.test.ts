import { expect, test } from 'vitest';
import { forSeeds } from '../../testing/chance';
import { stepsBetween } from './steps';

function bitsOf(value: number): string {
  const [word = 0] = new Uint32Array(Float32Array.of(value).buffer);
  return word
    .toString(2)
    .padStart(32, '0')
    .replace(/^(.)(.{8})/, '$1 $2 ');
}

test('steps are counted across powers of two and across zero', () => {
  expect(stepsBetween(bitsOf(1), bitsOf(2))).toBe(2n ** 23n);
  expect(stepsBetween(bitsOf(1 + 2 ** -23), bitsOf(1 - 2 ** -24))).toBe(2n);
  expect(stepsBetween(bitsOf(-(2 ** -149)), bitsOf(2 ** -149))).toBe(2n);
  expect(stepsBetween(bitsOf(-0), bitsOf(0))).toBe(0n);
});

test('within an octave, steps are the difference in units of the last place', () => {
  forSeeds(50, (chance) => {
    const [a = 0, b = 0] = Float32Array.of(-chance.between(4, 7.9), -chance.between(4, 7.9));
    expect(stepsBetween(bitsOf(a), bitsOf(b))).toBe(BigInt(Math.abs(a - b) * 2 ** 21));
  });
});

test('values of different types, integers and computed values have no steps', () => {
  expect(stepsBetween('0 01111111 0000000', '0 01111 0000000000')).toBeUndefined();
  expect(stepsBetween('00000001', '11111111')).toBeUndefined();
  expect(stepsBetween('', '')).toBeUndefined();
});
