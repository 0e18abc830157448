import { expect, test } from 'vitest';
import { isTyping, keyLabel, keyName } from './keys';

const plain = { ctrlKey: false, metaKey: false, altKey: false, shiftKey: false };

test.each([
  [{ key: 'p', ctrlKey: true }, 'Ctrl+P'],
  [{ key: 'p', metaKey: true }, 'Ctrl+P'],
  [{ key: 'T', shiftKey: true }, 'Shift+T'],
  [{ key: 'T' }, 'T'],
  [{ key: '?', shiftKey: true }, '?'],
  [{ key: '[', altKey: true }, '['],
  [{ key: 'ArrowLeft', altKey: true }, 'Alt+ArrowLeft'],
])('%j is %s', (press, name) => {
  expect(keyName({ ...plain, ...press })).toBe(name);
});

test('a text field keeps the keys that edit text', () => {
  expect(['T', 'Shift+T', 'Alt+ArrowLeft', 'Ctrl+P', 'F1'].map(isTyping)).toEqual([true, true, true, false, false]);
});

test('arrows are shown as arrows', () => {
  expect(keyLabel('Alt+ArrowLeft')).toBe('Alt+←');
});
