import { expect, test } from 'vitest';
import { canBeNamed, scopeOfNodes } from './setScope';

const layer = { kind: 'layer', path: 'layer.1', address: '/layer/1' } as const;
const norm = { kind: 'tensor', path: 'final_norm.weight', address: '/final_norm/weight' } as const;
const keys = { kind: 'part', path: 'layer.0.attn.k_proj.weight', address: '/layer/0/attn/k/weight' } as const;
const expert = { kind: 'part', path: 'layer.0.moe.expert.3.up', address: '/layer/0/moe/expert/3/up' } as const;

test('a group is named as a whole, and the experts of a stack by their parts', () => {
  expect(scopeOfNodes([layer, norm])).toBe('address like "/layer/1/*" or path in ["final_norm.weight"]');
  expect(scopeOfNodes([expert])).toBe('expert.index >= 0 and path in ["layer.0.moe.expert.3.up"]');
});

test('what a condition would miss is refused', () => {
  expect(() => scopeOfNodes([keys, expert])).toThrow();
  expect(() => scopeOfNodes([expert, norm])).toThrow();
  expect([layer, { ...layer, address: '/blocks[0]' }].map(canBeNamed)).toEqual([true, false]);
});
