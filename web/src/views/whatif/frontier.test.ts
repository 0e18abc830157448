import { expect, test } from 'vitest';
import { frontierOf } from './frontier';

test('the frontier leaves out whatever another scheme beats or equals with fewer bits', () => {
  const trades = [
    { name: 'beaten', bits: 4.5, error: 0.1 },
    { name: 'large', bits: 8, error: 0.01 },
    { name: 'middle', bits: 4.5, error: 0.07 },
    { name: 'equalled', bits: 5, error: 0.07 },
    { name: 'small', bits: 1.6, error: 0.5 },
  ];
  expect(frontierOf(trades).map(({ name }) => name)).toEqual(['small', 'middle', 'large']);
});
