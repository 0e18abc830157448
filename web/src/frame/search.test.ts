import { expect, test } from 'vitest';
import { matchCommands, parseSearch } from './search';

test.each([
  [' q_proj ', 'q_proj', ''],
  ['wte.weight[3,7]', 'wte.weight', '[3, 7]'],
  ['wte [ -1 , 7', 'wte', '[-1, 7]'],
  ['wte[', 'wte', ''],
  ['[3 7]', '', '[3, 7]'],
  ['odd[name]', 'odd[name]', ''],
])('%j is a search for %j at %j', (text, words, coordinates) => {
  expect(parseSearch(text)).toEqual({ words, coordinates, commandsOnly: false });
});

test('a leading > asks for commands only', () => {
  expect(parseSearch('> reset')).toEqual({ words: 'reset', coordinates: '', commandsOnly: true });
});

test('a command matches every word, in any order and case', () => {
  const reset = { id: 'a', title: 'Reset the layout', group: 'Window', run: () => {} };
  const close = { id: 'b', title: 'Close the model', group: 'Model', run: () => {} };
  expect(matchCommands([reset, close], 'LAYOUT win')).toEqual([reset]);
  expect(matchCommands([reset, close], 'reset model')).toEqual([]);
  expect(matchCommands([reset, close], '')).toEqual([reset, close]);
});
