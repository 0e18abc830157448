// What a server that a team shares does not offer. The engine refuses all of it; this only keeps it out of sight.
import { signal } from '@preact/signals';
import type { Problem } from '../api/types';

export const isReadOnly = signal(false);

/** Ids of commands. One that ends in a dot stands for all that begin so. */
const withheld = [
  ...['model.close', 'layout.save', 'filter.save', 'pin', 'project.', 'bookmark.', 'note.'],
  ...['mapping.match', 'mapping.accept', 'mapping.rows', 'mapping.load', 'history.show', 'history.check'],
  ...['history.base', 'run.weights', 'run.alone', 'run.layOver', 'run.demo', 'live.'],
  ...['morph.', 'node.', 'input.', 'graph.arrange', 'morphView.interpolate'],
];
const excepted = ['morph.show'];

export function isWithheld(id: string): boolean {
  const covers = (entry: string): boolean => (entry.endsWith('.') ? id.startsWith(entry) : id === entry);
  return isReadOnly.value && withheld.some(covers) && !excepted.includes(id);
}

/** Ends the sentence "This server is read-only, so …". */
export function unavailable(what: string): Problem {
  return { subject: '', cause: `This server is read-only, so ${what}.`, cure: 'Run tmorph yourself for that.' };
}
