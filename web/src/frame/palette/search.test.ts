import { expect, test } from 'vitest';
import type { Node } from '../../api/types';
import { commandLeads, matchCommands, parseSearch } from './search';

test.each([
  [' q_proj ', 'q_proj', ''],
  ['wte.weight[3,7]', 'wte.weight', '[3, 7]'],
  ['wte [ -1 , 7', 'wte', '[-1, 7]'],
  ['wte[', 'wte', ''],
  ['[3 7]', '', '[3, 7]'],
  ['odd[name]', 'odd[name]', ''],
])('%j is a search for %j at %j', (text, words, coordinates) => {
  expect(parseSearch(text)).toEqual({ words, coordinates });
});

const titled = (title: string) => ({ id: '', title, group: 'Window', run: () => {} });
const all = ['Go to the previous layer', 'Reset the layout', 'Layout for comparing', 'Display the keys'].map(titled);

test.each([
  ['', all.map(({ title }) => title)],
  ['LAYOUT win', ['Layout for comparing', 'Reset the layout']],
  ['lay', ['Layout for comparing', 'Reset the layout', 'Go to the previous layer', 'Display the keys']],
  ['rstlyt', ['Reset the layout']],
  ['gpl', ['Go to the previous layer']],
  ['stlyt', []],
  ['reset keys', []],
])('%j finds the commands %j', (text, titles) => {
  expect(matchCommands(all, text).map(({ title }) => title)).toEqual(titles);
});

test('a command comes before nodes that only resemble the words', () => {
  const node = { path: 'layer.0.mlp.up_proj.weight', name: 'h.0.mlp.c_fc.weight' } as Node;
  expect(commandLeads('light', titled('Switch between dark and light'), node)).toBe(true);
  expect(commandLeads('up', titled('Up one level'), node)).toBe(false);
  expect(commandLeads('l0up', undefined, node)).toBe(false);
});
