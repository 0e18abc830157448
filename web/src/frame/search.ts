import type { Command } from '../commands';

/** What is typed into the palette. */
export interface Search {
  words: string;
  /** Such as [3, 7], or empty. */
  coordinates: string;
  commandsOnly: boolean;
}

export function parseSearch(text: string): Search {
  const trimmed = text.trim();
  if (trimmed.startsWith('>')) {
    return { words: trimmed.slice(1).trim(), coordinates: '', commandsOnly: true };
  }
  // Coordinates that are still being typed are closed here, so that the matches do not vanish meanwhile.
  const [, words = trimmed, numbers = ''] = /^(.*)\[([-\d,\s]*)\]?$/.exec(trimmed) ?? [];
  const given = numbers.split(/[,\s]+/).filter((number) => /\d/.test(number));
  return { words: words.trim(), coordinates: given.length > 0 ? `[${given.join(', ')}]` : '', commandsOnly: false };
}

/** The commands whose title or group holds every word. */
export function matchCommands(all: readonly Command[], words: string): Command[] {
  const wanted = words.toLowerCase().split(/\s+/);
  return all.filter(({ id, title, group }) => {
    const text = `${group} ${title} ${id}`.toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}
